#pragma once

#include "kernels/runtime/block.cuh"

namespace slender::lessons {

// Moves each parameter by `rate` against the sign of its gradient.
inline __global__ void sign_descent(float* parameters, const float* gradients, Index count,
                                    float rate) {
  // TODO: this assumes as many threads as parameters, and the check launches fewer.
  const Index i = kernels::grid_thread();
  if (i < count) parameters[i] -= copysignf(rate, gradients[i]);
}

}  // namespace slender::lessons
