// A thread takes one pixel of the result and four channels of it, or one where the channels are no
// multiple of four. Bound by memory.
#include "kernels/pooling/pooling.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {
namespace {

template <int N>
__global__ void pooling(Pooling op, int count) {
  for (Index at = N * grid_thread(); at < count; at += N * grid_threads()) {
    const int channel = static_cast<int>(at) % op.shape.channels;
    const PoolPixel window =
        PoolPixel::of_output(op.shape, static_cast<int>(at) / op.shape.channels);
    const float scale = window.share();
    Pack<N> result{};
    Pack<N, std::int32_t> winners{};
    bool first = true;
    window.for_each_source([&](Index source, int row, int column) {
      const Pack<N> values = load_constant_pack<N>(op.x + source + channel);
#pragma unroll
      for (int i = 0; i < N; ++i) {
        if (op.winners == nullptr) {
          result[i] += scale * values[i];
        } else if (first || Pooling::beats(values[i], result[i])) {
          result[i] = values[i];
          winners[i] = window.first_source + row * window.source_width + column;
        }
      }
      first = false;
    });
    store_pack(op.y + at, result);
    if (op.winners != nullptr) store_pack(op.winners + at, winners);
  }
}

template <int N>
__global__ void pooling_backward(PoolingBackward op, int count) {
  for (Index at = N * grid_thread(); at < count; at += N * grid_threads()) {
    const int channel = static_cast<int>(at) % op.shape.channels;
    const int pixel = static_cast<int>(at) / op.shape.channels;
    Pack<N> sums{};
    PoolPixel::of_input(op.shape, pixel).for_each_source([&](Index source, int row, int column) {
      const Pack<N> slopes = load_constant_pack<N>(op.dy + source + channel);
      if (op.winners == nullptr) {
        const float scale = window_share(op.shape, row, column);
#pragma unroll
        for (int i = 0; i < N; ++i) sums[i] += scale * slopes[i];
        return;
      }
      const Pack<N, std::int32_t> winners = load_pack<N>(op.winners + source + channel);
#pragma unroll
      for (int i = 0; i < N; ++i) sums[i] += winners[i] == pixel ? slopes[i] : 0;
    });
    store_pack(op.dx + at, sums);
  }
}

}  // namespace

void Pooling::run(Cuda& cuda) const {
  const int count = pixels() * shape.channels;
  const bool packs = shape.channels % 4 == 0;
  cuda.launch(packs ? pooling<4> : pooling<1>, cuda.spread_over(packs ? count / 4 : count), *this,
              count);
}

void PoolingBackward::run(Cuda& cuda) const {
  const int count = pixels() * shape.channels;
  const bool packs = shape.channels % 4 == 0;
  cuda.launch(packs ? pooling_backward<4> : pooling_backward<1>,
              cuda.spread_over(packs ? count / 4 : count), *this, count);
}

}  // namespace slender::kernels
