// Moves tiles between NHWC images and Winograd's 36 points.
#pragma once

#include "kernels/conv/cpu_gradients.hpp"
#include "kernels/conv/winograd.hpp"
#include "kernels/matmul/panel.hpp"

namespace slender::kernels::winograd {

// Tiles [first, first + count), which fill the matrices from row 0.
struct TileRange {
  TileRange next() const { return {first + count, count}; }

  int first;
  int count;
};

// A batch of images, cut into tiles that start 4 pixels apart and `margin` outside the corner.
// Tiles are numbered in reading order. Those of the output are 4 pixels wide, and those of the
// input 6:
//
//   pixel         -1  0  1  2  3  4  5  6  7  8       (a margin of 1)
//   output tiles     [0  0  0  0][1  1  1  1]
//   input tiles   [0  0  0  0  0  0]
//                             [1  1  1  1  1  1]
struct TiledImages {
  static TiledImages outputs_of(const ConvShape& shape) {
    const int height = shape.out_height();
    const int width = shape.out_width();
    return {shape.batch,           height, width, shape.out_channels, 0, ceil_div(height, kTile),
            ceil_div(width, kTile)};
  }
  static TiledImages inputs_of(const ConvShape& shape) {
    const TiledImages outputs = outputs_of(shape);
    return {shape.batch,   shape.height,      shape.width,         shape.in_channels,
            shape.padding, outputs.tile_rows, outputs.tile_columns};
  }

  int tiles_per_image() const { return tile_rows * tile_columns; }
  int tiles() const { return batch * tiles_per_image(); }

  // For prefetching: about the part of an array that these tiles are the first to need. A tile
  // reaches into the rows below it, so that part lies a row of tiles further on.
  Region part_of(const Region& array, TileRange range) const {
    const Index begin = std::min(range.first + tile_columns, tiles());
    const Index end = std::min<Index>(begin + range.count, tiles());
    return {array.data + array.floats * begin / tiles(), array.floats * (end - begin) / tiles()};
  }
  Region all_of(const float* images) const {
    return {images, images != nullptr ? Index{batch} * height * width * channels : 0};
  }

  int batch;
  int height;
  int width;
  int channels;
  int margin;
  int tile_rows;
  int tile_columns;
};

// A matrix of rows x channels for each point: row-major, or in panels as a product's right side.
struct PointMatrices {
  static PointMatrices row_major(int rows, int channels) {
    const int padded = round_up(channels, simd::kLanes);
    return {nullptr, padded, kPanelWidth, Index{rows} * padded + kSkew};
  }
  static PointMatrices in_panels(int rows, int channels) {
    const Index panel = Index{rows} * kPanelWidth;
    return {nullptr, kPanelWidth, panel, panel * ceil_div(channels, kPanelWidth) + kSkew};
  }

  Index floats() const { return kPoints * point_step; }
  PointMatrices placed_at(float* memory) const {
    return {memory, row_step, panel_step, point_step};
  }
  float* at(int point, Index row, int channel) const {
    return data + point * point_step + row * row_step + channel / kPanelWidth * panel_step +
           channel % kPanelWidth;
  }

  // For prefetching: one point's matrix, or the panels that hold some of its channels.
  Region matrix(int point) const { return {at(point, 0, 0), point_step - kSkew}; }
  Region panels(int point, int first_channel, int channels) const {
    return {at(point, 0, first_channel), ceil_div(channels, kPanelWidth) * panel_step};
  }

  // Without this extra cache line, a transform's 36 accesses would compete for one cache set.
  static constexpr int kSkew = 16;

  float* data;
  Index row_step;
  Index panel_step;
  Index point_step;
};

// Products make this many channels at a time, so that their operands fit in the cache together.
constexpr int kSliceChannels = 64;

// Channels [first_channel, first_channel + channels) of the outputs, and their moments as `part`.
struct OutputSlice {
  float* y;
  const float* bias;  // may be null
  int first_channel;
  int channels;
  const PartMoments* moments;  // may be null
  Index part;
};

// The four moves of one thread.
class TileMover {
 public:
  static Index scratch_floats(const ConvShape& shape);

  TileMover(const ConvShape& shape, float* scratch);

  // In bf16, two tiles share a row: they are the pairs of a product that sums over the tiles.
  void read_inputs(const float* x, TileRange range, const PointMatrices& points,
                   Elements elements = Elements::float32) const;
  void write_outputs(const PointMatrices& points, TileRange range, const OutputSlice& slice) const;

  void read_output_gradients(const ConvGradients& op, TileRange range, const PointMatrices& points,
                             Elements elements) const;
  // Tiles of the input overlap, so one thread must give all of an image's, in order.
  void write_input_gradients(const PointMatrices& points, TileRange range, float* dx) const;

 private:
  TiledImages inputs_;
  TiledImages outputs_;
  // Pixels outside the image are read from the first of these, and written to the second.
  float* zeros_;
  float* discarded_;
  float* window_;  // one tile of dy
};

}  // namespace slender::kernels::winograd
