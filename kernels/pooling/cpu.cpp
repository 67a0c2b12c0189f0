// Threads share out the pixels of the result, and vectors run along the channels.
#include "kernels/runtime/cpu.hpp"

#include <algorithm>
#include <utility>

#include "kernels/pooling/pooling.hpp"

namespace slender::kernels {
namespace {

void take_maxima(const PoolPixel& window, const float* x, float* y, std::int32_t* winners) {
  const int channels = window.channels;
  bool first = true;
  window.for_each_source([&](Index source, int row, int column) {
    const int pixel = window.first_source + row * window.source_width + column;
    if (std::exchange(first, false)) {
      std::copy_n(x + source, channels, y);
      return void(std::fill_n(winners, channels, pixel));
    }
    SLENDER_VECTORISE
    for (int c = 0; c < channels; ++c) {
      const float value = x[source + c];
      const float best = y[c];
      const int winner = winners[c];
      const bool wins = Pooling::beats(value, best);
      y[c] = wins ? value : best;
      winners[c] = wins ? pixel : winner;
    }
  });
}

void add_scaled(const float* values, float scale, int channels, float* sums) {
  SLENDER_VECTORISE
  for (int c = 0; c < channels; ++c) sums[c] += scale * values[c];
}

void add_where_won(const float* dy, const std::int32_t* winners, int pixel, int channels,
                   float* dx) {
  SLENDER_VECTORISE
  for (int c = 0; c < channels; ++c) {
    const float slope = dy[c];
    dx[c] += winners[c] == pixel ? slope : 0;
  }
}

}  // namespace

void Pooling::run(Cpu& cpu) const {
  const Index channels = shape.channels;
  cpu.parallel_for(pixels(), Cpu::kGrain / 4 / channels, [&](Share share) {
    for (auto pixel = static_cast<int>(share.begin); pixel < share.end; ++pixel) {
      const PoolPixel window = PoolPixel::of_output(shape, pixel);
      float* out = y + pixel * channels;
      if (winners != nullptr) {
        take_maxima(window, x, out, winners + pixel * channels);
        continue;
      }
      std::fill_n(out, channels, 0.0F);
      const float scale = window.share();
      window.for_each_source([&](Index source, int /*row*/, int /*column*/) {
        add_scaled(x + source, scale, shape.channels, out);
      });
    }
  });
}

void PoolingBackward::run(Cpu& cpu) const {
  const Index channels = shape.channels;
  cpu.parallel_for(pixels(), Cpu::kGrain / channels, [&](Share share) {
    for (auto pixel = static_cast<int>(share.begin); pixel < share.end; ++pixel) {
      float* out = dx + pixel * channels;
      std::fill_n(out, channels, 0.0F);
      PoolPixel::of_input(shape, pixel).for_each_source([&](Index source, int row, int column) {
        if (winners != nullptr)
          return add_where_won(dy + source, winners + source, pixel, shape.channels, out);
        add_scaled(dy + source, window_share(shape, row, column), shape.channels, out);
      });
    }
  });
}

}  // namespace slender::kernels
