// A transform takes one vector of channels of one tile. It touches some fifty cache lines, too many
// for the processor to foresee, so it prefetches the same places of the next tile.
#include "kernels/conv/winograd_tiles.hpp"

#include <algorithm>

#include "kernels/matmul/bf16.hpp"

namespace slender::kernels::winograd {
namespace {

using simd::kLanes;

// A tile's place. It may begin above and to the left of its image.
Window window_of(const TiledImages& images, int tile, int side) {
  const int top = tile / images.tile_columns % images.tile_rows * kTile - images.margin;
  const int left = tile % images.tile_columns * kTile - images.margin;
  return Window::clipped(tile / images.tiles_per_image(), images.height, images.width, top, left,
                         side, side);
}

bool in_image(const Window& window, int i, int j) {
  return i < window.rows && j < window.columns && window.top + i >= 0 && window.left + j >= 0;
}

// The address of each pixel of a tile. Those outside the image share a stand-in, so a transform
// needs no tests for edges.
template <int Side, class Float>
struct TilePixels {
  // Pixel (i, j) is at values[corner + i * row_step + j * channels].
  TilePixels(const Window& window, Float* values, Index corner, Index row_step, Index channels,
             Float* outside) {
#pragma GCC unroll 6
    for (int i = 0; i < Side; ++i) {
#pragma GCC unroll 6
      for (int j = 0; j < Side; ++j) {
        const Index offset = corner + i * row_step + j * channels;
        at[i][j] = in_image(window, i, j) ? values + offset : outside;
      }
    }
  }
  TilePixels(const Window& window, Float* images, Index channels, Float* outside)
      : TilePixels(window, images, window.pixel(0, 0) * channels, window.width * channels, channels,
                   outside) {}

  Float* at[Side][Side];
};

// One vector of channels of one tile, at all 36 points.
struct TilePoints {
  TilePoints(const PointMatrices& points, int row, int channel)
      : first(points.at(0, row, channel)),
        point_step(points.point_step),
        to_next_tile(points.row_step) {}

  [[gnu::always_inline]] float* at(int i, int j) const {
    float* place = first + (i * kSpan + j) * point_step;
    __builtin_prefetch(place + to_next_tile);
    return place;
  }

  float* first;
  Index point_step;
  Index to_next_tile;
};

// Calls visit(channel, lanes). In whole vectors `lanes` is a constant, which removes the masks.
template <class Visit>
[[gnu::always_inline]] inline void for_each_vector(int channels, const Visit& visit) {
  int channel = 0;
  for (; channel + kLanes <= channels; channel += kLanes)
    visit(channel, std::integral_constant<int, kLanes>{});
  if (channel < channels) visit(channel, channels - channel);
}

// A `Second` tile is paired with the one that is in its row already.
template <class Transform, bool Second>
void pixels_to_points(const TilePixels<Transform::kIn, const float>& pixels, int channels,
                      const PointMatrices points, int row) {
  const Index to_next_tile = Index{kTile} * channels;
  for_each_vector(channels, [&](int channel, auto lanes) {
    const TilePoints target(points, row, channel);
    transform<Transform>(
        [&](int i, int j) {
          const float* source = pixels.at[i][j] + channel;
          if (j >= Transform::kIn - kTile) __builtin_prefetch(source + to_next_tile);
          return simd::load(source, lanes);
        },
        [&](int i, int j, Floats value) {
          float* place = target.at(i, j);
          simd::store(place, Second ? pairs_of(simd::load(place), value) : value);
        });
  });
}

// pixels_in(window) finds a tile's pixels. An odd last tile gets an empty one for a partner.
template <class Transform>
void tiles_to_points(const TiledImages& images, TileRange range, const PointMatrices& points,
                     Elements elements, const auto& pixels_in) {
  const auto pixels_of = [&](int tile) {
    Window window =
        window_of(images, range.first + std::min(tile, range.count - 1), Transform::kIn);
    if (tile == range.count) window.rows = 0;
    return pixels_in(window);
  };
  const int tiles_in_a_row = elements == Elements::bf16_pairs ? 2 : 1;
  for (int tile = 0, row = 0; tile < range.count; tile += tiles_in_a_row, ++row) {
    pixels_to_points<Transform, false>(pixels_of(tile), images.channels, points, row);
    if (tiles_in_a_row == 2)
      pixels_to_points<Transform, true>(pixels_of(tile + 1), images.channels, points, row);
  }
}

// Sums about the first value seen, for Moments::about.
struct VectorSums {
  Floats pivot;
  Floats sum;
  Floats squares;
};

// Each row of tiles is the first to reach four rows of pixels, and the top one also those above.
void clear_new_rows(const TiledImages& images, const Window& window, float* dx) {
  const bool top_tiles = window.top == -images.margin;
  const int first = top_tiles ? 0 : std::max(window.top + kSpan - kTile, 0);
  const int end = window.top + window.rows;
  if (first >= end) return;
  const Index row_floats = Index{images.width} * images.channels;
  float* image = dx + Index{window.image} * images.height * row_floats;
  std::fill(image + first * row_floats, image + end * row_floats, 0.0F);
}

// Floats in a pixel of either side, in whole cache lines.
Index widest_pixel(const ConvShape& shape) {
  return round_up(std::max(shape.in_channels, shape.out_channels), 16);
}

}  // namespace

Index TileMover::scratch_floats(const ConvShape& shape) {
  return (2 + kTile * kTile) * widest_pixel(shape);
}

TileMover::TileMover(const ConvShape& shape, float* scratch)
    : inputs_(TiledImages::inputs_of(shape)),
      outputs_(TiledImages::outputs_of(shape)),
      zeros_(scratch),
      discarded_(zeros_ + widest_pixel(shape)),
      window_(discarded_ + widest_pixel(shape)) {
  std::fill(zeros_, window_, 0.0F);
}

void TileMover::read_inputs(const float* x, TileRange range, const PointMatrices& points,
                            Elements elements) const {
  tiles_to_points<ToPoints>(inputs_, range, points, elements, [&](const Window& window) {
    return TilePixels<kSpan, const float>(window, x, inputs_.channels, zeros_);
  });
}

void TileMover::read_output_gradients(const ConvGradients& op, TileRange range,
                                      const PointMatrices& points, Elements elements) const {
  tiles_to_points<FromOutputs>(outputs_, range, points, elements, [&](const Window& window) {
    const WindowValues dy = op.dy_in(window, window_);
    return TilePixels<kTile, const float>(window, dy.corner, 0, dy.row_step, outputs_.channels,
                                          zeros_);
  });
}

void TileMover::write_outputs(const PointMatrices& points, TileRange range,
                              const OutputSlice& slice) const {
  const Index to_next_tile = Index{kTile} * outputs_.channels;
  VectorSums all_sums[kSliceChannels / kLanes] = {};
  int count = 0;
  for (int row = 0; row < range.count; ++row) {
    const Window window = window_of(outputs_, range.first + row, kTile);
    const TilePixels<kTile, float> pixels(window, slice.y + slice.first_channel, outputs_.channels,
                                          discarded_);
    count += window.rows * window.columns;
    for_each_vector(slice.channels, [&](int channel, auto lanes) {
      const TilePoints source(points, row, channel);
      const bool biased = slice.bias != nullptr;
      const Floats bias =
          biased ? simd::load(slice.bias + slice.first_channel + channel, lanes) : Floats{};
      VectorSums sums = all_sums[channel / kLanes];
      const auto write = [&](int i, int j, Floats value) {
        value += bias;
        float* target = pixels.at[i][j] + channel;
        __builtin_prefetch(target + to_next_tile);
        simd::store(target, value, lanes);
        if (i >= window.rows || j >= window.columns) return;
        if (i + j == 0 && row == 0) sums.pivot = value;
        const Floats offset = value - sums.pivot;
        sums.sum += offset;
        sums.squares += offset * offset;
      };
      transform<ToOutputs>([&](int i, int j) { return simd::load(source.at(i, j)); }, write);
      all_sums[channel / kLanes] = sums;
    });
  }
  for (int c = 0; slice.moments != nullptr && c < slice.channels; ++c) {
    const VectorSums& of = all_sums[c / kLanes];
    slice.moments->set(slice.part, slice.first_channel + c,
                       Moments::about(of.pivot[c % kLanes], static_cast<float>(count),
                                      of.sum[c % kLanes], of.squares[c % kLanes]));
  }
}

void TileMover::write_input_gradients(const PointMatrices& points, TileRange range,
                                      float* dx) const {
  for (int row = 0; row < range.count; ++row) {
    const Window window = window_of(inputs_, range.first + row, kSpan);
    if (window.left == -inputs_.margin) clear_new_rows(inputs_, window, dx);
    const TilePixels<kSpan, float> pixels(window, dx, inputs_.channels, discarded_);
    for_each_vector(inputs_.channels, [&](int channel, auto lanes) {
      const TilePoints source(points, row, channel);
      transform<FromPoints>([&](int i, int j) { return simd::load(source.at(i, j)); },
                            [&](int i, int j, Floats value) {
                              float* target = pixels.at[i][j] + channel;
                              simd::store(target, simd::load(target, lanes) + value, lanes);
                            });
    });
  }
}

}  // namespace slender::kernels::winograd
