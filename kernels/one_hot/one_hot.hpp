// out (rows x classes) is 1 in each row's labelled column and 0 elsewhere. A label outside
// [0, classes) makes its row NaN, since a kernel cannot throw.
#pragma once

#include <cmath>

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

struct OneHot {
  SLENDER_HOST_DEVICE float element(Index position) const {
    const int label = labels[position / classes];
    if (label < 0 || label >= classes) return NAN;
    return label == position % classes ? 1 : 0;
  }

  const std::int32_t* labels;
  float* out;
  Index rows;
  int classes;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
