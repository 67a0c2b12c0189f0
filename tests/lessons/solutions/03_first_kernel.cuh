#pragma once

#include "kernels/runtime/block.cuh"

namespace slender::lessons {

// Moves each parameter by `rate` against the sign of its gradient.
inline __global__ void sign_descent(float* parameters, const float* gradients, Index count,
                                    float rate) {
  for (Index i = kernels::grid_thread(); i < count; i += kernels::grid_threads()) {
    parameters[i] -= copysignf(rate, gradients[i]);
  }
}

}  // namespace slender::lessons
