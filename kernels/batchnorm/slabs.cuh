// How the batch-norm kernels divide a rows x channels matrix. A thread owns N neighbouring channels
// (four where the channel count allows), so it keeps their constants in registers. threadIdx.x and
// blockIdx.x run along the channels, 128 bytes to a block; threadIdx.y and blockIdx.y, the slab,
// interleave down the rows.
#pragma once

#include <algorithm>

#include "kernels/batchnorm/batchnorm.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {

constexpr int kSlabThreads = 256;

// A value for each of a thread's channels.
template <int N, class T>
struct PerChannel {
  __device__ T& operator[](int i) { return values[i]; }
  __device__ const T& operator[](int i) const { return values[i]; }

  __device__ PerChannel operator+(const PerChannel& other) const {
    PerChannel sum;
#pragma unroll
    for (int i = 0; i < N; ++i) sum[i] = values[i] + other[i];
    return sum;
  }

  T values[N];
};

// A thread's running sums, about the first values that it meets.
template <int N>
struct RunningMoments {
  __device__ void add(const Pack<N>& x) {
    if (count == 0) pivot = x;
    count += 1;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      sum[i] += x[i] - pivot[i];
      squares[i] += (x[i] - pivot[i]) * (x[i] - pivot[i]);
    }
  }

  __device__ PerChannel<N, Moments> of_block() const {
    PerChannel<N, Moments> own;
#pragma unroll
    for (int i = 0; i < N; ++i) own[i] = Moments::about(pivot[i], count, sum[i], squares[i]);
    return column_reduce(own);
  }

  float count = 0;
  Pack<N> pivot{};
  Pack<N> sum{};
  Pack<N> squares{};
};

template <int N>
struct SlabThread {
  __device__ SlabThread(Index rows, int channels)
      : channel(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * N),
        active(channel < channels),
        first_row(blockIdx.y * blockDim.y + threadIdx.y),
        end_row(active ? rows : 0),
        row_step(Index{gridDim.y} * blockDim.y) {}

  __device__ PerChannel<N, ChannelNorm> load(const Normalisation& norm) const {
    PerChannel<N, ChannelNorm> channels{};
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (active) channels[i] = norm.channel(channel + i);
    }
    return channels;
  }

  // Whether this thread reports for its channels after a column_reduce.
  __device__ bool leads() const { return active && threadIdx.y == 0; }

  __device__ void report(const PerChannel<N, Moments>& moments, const PartMoments& parts) const {
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (leads()) parts.set(blockIdx.y, channel + i, moments[i]);
    }
  }

  int channel;
  bool active;
  Index first_row;
  Index end_row;
  Index row_step;
};

// One slab if that leaves each thread few rows, else about as many as fill the card.
template <int N>
LaunchShape slab_shape(const Cuda& cuda, Index rows, int channels) {
  constexpr Index kRowsPerThread = 16;
  const dim3 block = column_block(channels / N, kWarpSize / N, kSlabThreads);
  const Index strips = ceil_div(channels / N, block.x);
  const Index slabs = std::min(ceil_div(rows, block.y * kRowsPerThread),
                               ceil_div(Index{4} * cuda.multiprocessors(), strips));
  return {dim3(strips, slabs), block, kSlabThreads * sizeof(PerChannel<N, Moments>)};
}

// For merging the slabs' results: narrow blocks, since there are many slabs and few channels.
inline LaunchShape merge_shape(int channels) {
  constexpr unsigned kWidth = 4;
  return {
      ceil_div(channels, kWidth), {kWidth, kSlabThreads / kWidth}, kSlabThreads * sizeof(Moments)};
}

}  // namespace slender::kernels
