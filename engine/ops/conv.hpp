#pragma once

#include "engine/ops/batchnorm.hpp"
#include "kernels/conv/conv.hpp"

namespace slender {

struct ConvOptions {
  int stride = 1;
  int padding = 0;
  kernels::ConvPlan plan{};
};

// x [batch, height, width, in] with weight [out, kernel height, kernel width, in], plus bias [out]
// if there is one.
Tensor conv2d(const Tensor& x, const Tensor& weight, const Tensor& bias = {},
              const ConvOptions& options = {});

// The same, for a batch norm to follow: the moments come out of the convolution's own pass.
Summarised conv2d_summarised(const Tensor& x, const Tensor& weight, const Tensor& bias = {},
                             const ConvOptions& options = {});

}  // namespace slender
