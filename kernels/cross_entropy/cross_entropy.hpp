// Softmax cross-entropy of logits (rows x classes): each row's loss, and the gradient of their
// mean. The gradient is a by-product of the softmax, so the forward pass delivers it. A label
// outside [0, classes) makes its row's loss NaN, since a kernel cannot throw.
#pragma once

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

struct CrossEntropy {
  const float* logits;
  const std::int32_t* labels;
  float* row_losses;
  float* gradient;
  int rows;
  int classes;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
