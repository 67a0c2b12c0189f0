// Moves tiles between NHWC images and Winograd's 36 points.
#pragma once

#include "kernels/batchnorm/moments.hpp"
#include "kernels/conv/winograd.hpp"
#include "kernels/matmul/panel.hpp"

namespace slender::kernels::winograd {

// A batch of images, cut into tiles that start 4 pixels apart and `margin` outside the corner.
struct TiledImages {
  int tiles() const { return batch * tile_rows * tile_columns; }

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

  // Without this extra cache line, a transform's 36 accesses would compete for one cache set.
  static constexpr int kSkew = 16;

  float* data;
  Index row_step;
  Index panel_step;
  Index point_step;
};

// Tiles [first, first + count), which take rows [0, count) of the matrices.
struct TileRange {
  int first;
  int count;
};

// From 6x6 tiles of inputs, and from 4x4 tiles of an output's gradient. Outside the image is zero.
void transform_inputs(const TiledImages& images, const float* x, TileRange range,
                      const PointMatrices& points);
void transform_output_gradients(const TiledImages& images, const float* dy, TileRange range,
                                const PointMatrices& points);

// Channels [first_channel, first_channel + channels) of the outputs, and their moments as `part`.
struct OutputSlice {
  float* y;
  const float* bias;  // may be null
  int first_channel;
  int channels;
  const PartMoments* moments;  // may be null
  Index part;
};
constexpr int kMaxSliceChannels = 64;

void write_outputs(const TiledImages& images, const PointMatrices& points, TileRange range,
                   const OutputSlice& slice);

}  // namespace slender::kernels::winograd
