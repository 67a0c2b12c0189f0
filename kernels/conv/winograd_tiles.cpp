#include "kernels/conv/winograd_tiles.hpp"

#include <algorithm>

namespace slender::kernels::winograd {
namespace {

using simd::kLanes;

// Where a tile's pixels are, and which of them exist.
struct TilePlace {
  TilePlace(const TiledImages& images, int tile)
      : pixel_step(images.channels), row_step(pixel_step * images.width) {
    const int top = tile / images.tile_columns % images.tile_rows * kTile - images.margin;
    const int left = tile % images.tile_columns * kTile - images.margin;
    const Index image = tile / images.tile_columns / images.tile_rows;
    corner = (image * images.height + top) * row_step + left * pixel_step;
    for (int i = 0; i < kSpan; ++i) {
      rows |= top + i >= 0 && top + i < images.height ? 1U << i : 0;
      columns |= left + i >= 0 && left + i < images.width ? 1U << i : 0;
    }
  }

  bool holds(int i, int j) const { return (rows >> i & columns >> j & 1) != 0; }
  bool whole(int side) const { return (~(rows & columns) & ((1U << side) - 1)) == 0; }
  Index offset(int i, int j) const { return corner + i * row_step + j * pixel_step; }

  Index pixel_step;
  Index row_step;
  Index corner;
  unsigned rows = 0;
  unsigned columns = 0;
};

template <class Transform>
void transform_tiles(const TiledImages images, const float* image, TileRange range,
                     const PointMatrices points) {
  for (int row = 0; row < range.count; ++row) {
    const TilePlace place(images, range.first + row);
    for (int channel = 0; channel < images.channels; channel += kLanes) {
      float* target = points.at(0, row, channel);
      const auto write = [&](int i, int j, Floats value) {
        simd::store(target + (i * kSpan + j) * points.point_step, value);
      };
      const int lanes = std::min(kLanes, images.channels - channel);
      if (lanes == kLanes && place.whole(Transform::kIn)) {
        transform<Transform>(
            [&](int i, int j) { return simd::load(image + place.offset(i, j) + channel); }, write);
      } else {
        transform<Transform>(
            [&](int i, int j) {
              return place.holds(i, j) ? simd::load(image + place.offset(i, j) + channel, lanes)
                                       : Floats{};
            },
            write);
      }
    }
  }
}

// Sums about the first value seen, for Moments::about.
struct VectorSums {
  Floats pivot;
  Floats sum;
  Floats squares;
};

template <bool Whole>
void write_tile(const TilePlace& place, const float* source, Index point_step, float* y, int lanes,
                Floats bias, bool first, VectorSums& kept) {
  VectorSums sums = kept;
  transform<ToOutputs>(
      [&](int i, int j) { return simd::load(source + (i * kSpan + j) * point_step); },
      [&](int i, int j, Floats value) {
        if (!Whole && !place.holds(i, j)) return;
        value += bias;
        if (i + j == 0 && first) sums.pivot = value;
        simd::store(y + place.offset(i, j), value, Whole ? kLanes : lanes);
        const Floats offset = value - sums.pivot;
        sums.sum += offset;
        sums.squares += offset * offset;
      });
  kept = sums;
}

}  // namespace

void transform_inputs(const TiledImages& images, const float* x, TileRange range,
                      const PointMatrices& points) {
  transform_tiles<ToPoints>(images, x, range, points);
}

void transform_output_gradients(const TiledImages& images, const float* dy, TileRange range,
                                const PointMatrices& points) {
  transform_tiles<FromOutputs>(images, dy, range, points);
}

void write_outputs(const TiledImages& images, const PointMatrices& points, TileRange range,
                   const OutputSlice& slice) {
  VectorSums sums[kMaxSliceChannels / kLanes] = {};
  int pixels = 0;
  for (int row = 0; row < range.count; ++row) {
    const TilePlace place(images, range.first + row);
    pixels += __builtin_popcount(place.rows % (1U << kTile)) *
              __builtin_popcount(place.columns % (1U << kTile));
    for (int c = 0; c < slice.channels; c += kLanes) {
      const int channel = slice.first_channel + c;
      const int lanes = std::min(kLanes, slice.channels - c);
      const Floats bias =
          slice.bias != nullptr ? simd::load(slice.bias + channel, lanes) : Floats{};
      (lanes == kLanes && place.whole(kTile)
           ? write_tile<true>
           : write_tile<false>)(place, points.at(0, row, c), points.point_step, slice.y + channel,
                                lanes, bias, row == 0, sums[c / kLanes]);
    }
  }
  for (int c = 0; slice.moments != nullptr && c < slice.channels; ++c) {
    const VectorSums& of = sums[c / kLanes];
    slice.moments->set(slice.part, slice.first_channel + c,
                       Moments::about(of.pivot[c % kLanes], static_cast<float>(pixels),
                                      of.sum[c % kLanes], of.squares[c % kLanes]));
  }
}

}  // namespace slender::kernels::winograd
