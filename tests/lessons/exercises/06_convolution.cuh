#pragma once

#include "kernels/runtime/block.cuh"

namespace slender::lessons {

// Transposes 32 x 32 values through 4,096 bytes of shared memory, with a block of 32 warps.
inline __global__ void transpose(const float* x, float* y) {
  auto* tile = kernels::shared_memory<float>();
  // TODO: a column lies in one bank. There is no room to pad, so permute each row instead.
  const auto place = [](int row, int column) { return row * 32 + column; };
  tile[place(kernels::warp_id(), kernels::lane_id())] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = tile[place(kernels::lane_id(), kernels::warp_id())];
}

}  // namespace slender::lessons
