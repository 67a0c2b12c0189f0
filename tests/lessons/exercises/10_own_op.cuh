#pragma once

#include "engine/slender.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::lessons {

// y = x clamped to [-1, 1]; or, given dy, that function's gradient.
struct HardTanh {
  SLENDER_HOST_DEVICE float element(Index i) const {
    // TODO: the gradient is missing.
    return fminf(fmaxf(x[i], -1), 1);
  }

  const float* x;
  const float* dy;
  float* out;
  Index count;

  void run(Cpu& /*cpu*/) const {
    for (Index i = 0; i < count; ++i) out[i] = element(i);
  }
  void run(Cuda& cuda) const;
};

inline __global__ void hard_tanh_kernel(HardTanh op) {
  for (Index i = kernels::grid_thread(); i < op.count; i += kernels::grid_threads())
    op.out[i] = op.element(i);
}

inline void HardTanh::run(Cuda& cuda) const {
  cuda.launch(hard_tanh_kernel, cuda.spread_over(count), *this);
}

inline Tensor hard_tanh(const Tensor& x) {
  Tensor y = Tensor::empty(x.device(), x.shape());
  x.device().run(HardTanh{x.data(), nullptr, y.data(), x.count()});
  // TODO: record it.
  return y;
}

}  // namespace slender::lessons
