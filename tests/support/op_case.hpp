// One declaration of an op and its plain float64 twin drives every check of that op.
#pragma once

#include <functional>

#include "tests/support/array.hpp"

namespace slender::test {

using Arrays = std::vector<Array>;
using Tensors = std::vector<Tensor>;

bool on_cuda();
// A fresh device of the kind under test.
Device test_device(Precision precision = Precision::fp32);

struct OpCase {
  Arrays inputs;  // all are differentiated
  std::function<Tensor(const Tensors&)> op;
  std::function<Array(const Arrays&)> reference;
  double tolerance = 1e-5;  // as relative_error measures it
  double gradient_tolerance = 2e-5;
  Precision precision = Precision::fp32;
};

// On the device under test:
//   the output is the reference's;
//   the gradients are the reference's finite differences;
//   a second run gives the same bits;
//   on CUDA, every element of the output and the gradients is the CPU's.
void check_op(const OpCase& op_case);

}  // namespace slender::test
