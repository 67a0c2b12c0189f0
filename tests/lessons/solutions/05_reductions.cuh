#pragma once

#include "kernels/runtime/block.cuh"

namespace slender::lessons {

// Divides x by its mean, with one block of as many threads as there are values.
inline __global__ void divide_by_mean(float* x) {
  auto* sums = kernels::shared_memory<float>();
  const float own = x[threadIdx.x];
  sums[threadIdx.x] = own;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  __syncthreads();  // or another warp may read the total before thread 0 has made it
  const float mean = sums[0] / static_cast<float>(blockDim.x);
  x[threadIdx.x] = own / mean;
}

}  // namespace slender::lessons
