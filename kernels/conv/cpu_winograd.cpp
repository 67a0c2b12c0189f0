// 3x3 convolution by Winograd's method (winograd.hpp). Summed over channels, the elementwise
// product at each of the 36 points is a matrix product of tiles x channels by channels x channels.
//
// A thread takes a block of tiles through all three stages (transform, products, transform back),
// so the points stay in its cache. Bound by the FMA units once there are 64 channels or more.
#include <algorithm>

#include "kernels/conv/routes.hpp"
#include "kernels/conv/winograd_tiles.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender::kernels {
namespace {

using namespace winograd;

// More tiles would leave the cache; fewer would wait for the filters, which each block reads anew.
constexpr int kBlockTiles = 4 * kTileRows;
// The depth of the weight gradient's products.
constexpr int kGradientBlockTiles = 48;

TiledImages tiled(int batch, int height, int width, int channels) {
  return {batch, height, width, channels, 0, ceil_div(height, kTile), ceil_div(width, kTile)};
}

// The images whose 6x6 tiles give the 4x4 tiles of `outputs`.
TiledImages inputs_of(const TiledImages& outputs, int height, int width, int channels,
                      int padding) {
  return {outputs.batch, height, width, channels, padding, outputs.tile_rows, outputs.tile_columns};
}

// The filters as nine matrices of inputs x outputs. Tap t is at taps.data + t * tap_step.
struct Filters {
  StridedMatrix taps;
  Index tap_step;
  int inputs;
  int outputs;
};

void transform_filters(Cpu& cpu, const Filters& filters, const PointMatrices& points) {
  const Index panel_size = Index{filters.inputs} * kPanelWidth;
  cpu.parallel_for(ceil_div(filters.outputs, kPanelWidth), 1, [&](Share share) {
    float* panels = cpu.scratch(share.worker, 9 * panel_size);
    for (auto k = static_cast<int>(share.begin * kPanelWidth); k < share.end * kPanelWidth;
         k += kPanelWidth) {
      const int width = std::min(kPanelWidth, filters.outputs - k);
      for (int tap = 0; tap < 9; ++tap) {
        StridedMatrix matrix = filters.taps.from(0, k);
        matrix.data += tap * filters.tap_step;
        pack_panel(matrix, filters.inputs, width, panels + tap * panel_size);
      }
      for (Index at = 0; at < panel_size; at += simd::kLanes) {
        if (at % kPanelWidth >= width) continue;
        float* target = points.at(0, 0, k) + at;
        transform<FromFilter>(
            [&](int r, int s) { return simd::load(panels + (r * 3 + s) * panel_size + at); },
            [&](int i, int j, Floats value) {
              simd::store(target + (i * kSpan + j) * points.point_step, value);
            });
      }
    }
  });
}

// `out` names y, its bias and its moments; each slice fills in the rest.
void correlate(Cpu& cpu, const TiledImages& inputs, const float* x, const Filters& filters,
               const TiledImages& outputs, const OutputSlice& out) {
  const auto filter_layout = PointMatrices::in_panels(filters.inputs, filters.outputs);
  const auto filter_memory = cpu.allocate<float>(filter_layout.floats());
  const PointMatrices u = filter_layout.placed_at(filter_memory.get());
  transform_filters(cpu, filters, u);

  const auto input_layout = PointMatrices::row_major(kBlockTiles, inputs.channels);
  const auto product_layout =
      PointMatrices::row_major(kBlockTiles, std::min(outputs.channels, kMaxSliceChannels));
  cpu.parallel_for(ceil_div(outputs.tiles(), kBlockTiles), 1, [&](Share share) {
    float* scratch = cpu.scratch(share.worker, input_layout.floats() + product_layout.floats());
    const PointMatrices v = input_layout.placed_at(scratch);
    const PointMatrices m = product_layout.placed_at(scratch + v.floats());
    OutputSlice slice = out;
    for (slice.part = share.begin; slice.part < share.end; ++slice.part) {
      const auto first = static_cast<int>(slice.part * kBlockTiles);
      const TileRange range{first, std::min(kBlockTiles, outputs.tiles() - first)};
      transform_inputs(inputs, x, range, v);
      for (slice.first_channel = 0; slice.first_channel < outputs.channels;
           slice.first_channel += kMaxSliceChannels) {
        slice.channels = std::min(kMaxSliceChannels, outputs.channels - slice.first_channel);
        for (int point = 0; point < kPoints; ++point) {
          for (int k = 0; k < slice.channels; k += kPanelWidth) {
            const int width = std::min(kPanelWidth, round_up(slice.channels - k, simd::kLanes));
            multiply({{v.at(point, 0, 0), v.row_step, 1},
                      u.at(point, 0, slice.first_channel + k),
                      m.at(point, 0, k),
                      m.row_step,
                      range.count,
                      width,
                      inputs.channels,
                      false});
          }
        }
        write_outputs(outputs, m, range, slice);
      }
    }
  });
}

// Adds the workers' sums (out_channels x in_channels at each point) and takes them back to 3x3.
void write_filter_gradient(const Cpu& cpu, const ConvWeightGradient& op, const PointMatrices& sums,
                           int workers) {
  const int inputs = op.shape.in_channels;
  cpu.parallel_for(op.shape.out_channels, 8, [&](Share share) {
    for (Index k = share.begin; k < share.end; ++k) {
      for (int c = 0; c < inputs; c += simd::kLanes) {
        const auto total = [&](int i, int j) {
          Floats sum{};
          for (int worker = 0; worker < workers; ++worker)
            sum += simd::load(sums.at(worker * kPoints + i * kSpan + j, k, c));
          return sum;
        };
        transform<ToFilter>(total, [&](int r, int s, Floats value) {
          simd::store(op.dweights + (k * 9 + r * 3 + s) * inputs + c, value,
                      std::min(simd::kLanes, inputs - c));
        });
      }
    }
  });
}

}  // namespace

void conv_by_winograd(Cpu& cpu, const Conv& op) {
  const ConvShape& shape = op.shape;
  const TiledImages outputs =
      tiled(shape.batch, shape.out_height(), shape.out_width(), shape.out_channels);
  if (op.moments != nullptr) {
    *op.moments =
        OwnedMoments::allocate(cpu, ceil_div(outputs.tiles(), kBlockTiles), shape.out_channels);
  }
  correlate(
      cpu, inputs_of(outputs, shape.height, shape.width, shape.in_channels, shape.padding), op.x,
      {{op.weights, 1, shape.patch_size()},
       shape.in_channels,
       shape.in_channels,
       shape.out_channels},
      outputs, {op.y, op.bias, 0, 0, op.moments != nullptr ? &op.moments->parts : nullptr, 0});
}

// The same convolution, of dy with each filter turned half round and the channels' roles swapped.
void conv_by_winograd(Cpu& cpu, const ConvInputGradient& op) {
  const ConvShape& shape = op.shape;
  const TiledImages outputs = tiled(shape.batch, shape.height, shape.width, shape.in_channels);
  const float* last_tap = op.weights + Index{8} * shape.in_channels;
  correlate(cpu,
            inputs_of(outputs, shape.out_height(), shape.out_width(), shape.out_channels,
                      2 - shape.padding),
            op.dy,
            {{last_tap, shape.patch_size(), 1},
             -shape.in_channels,
             shape.out_channels,
             shape.in_channels},
            outputs, {op.dx, nullptr, 0, 0, nullptr, 0});
}

// At each point, the gradient of the transformed filters is (A dy A^T)^T (B^T x B), summed over
// tiles.
void conv_by_winograd(Cpu& cpu, const ConvWeightGradient& op) {
  const ConvShape& shape = op.shape;
  const TiledImages outputs =
      tiled(shape.batch, shape.out_height(), shape.out_width(), shape.out_channels);
  const TiledImages inputs =
      inputs_of(outputs, shape.height, shape.width, shape.in_channels, shape.padding);
  const int workers = std::min(cpu.threads(), ceil_div(outputs.tiles(), kGradientBlockTiles));
  const auto sum_layout = PointMatrices::row_major(shape.out_channels, shape.in_channels);
  const auto sum_memory = cpu.allocate<float>(workers * sum_layout.floats());
  const PointMatrices sums = sum_layout.placed_at(sum_memory.get());
  const auto input_layout = PointMatrices::in_panels(kGradientBlockTiles, shape.in_channels);
  const auto output_layout =
      PointMatrices::row_major(kGradientBlockTiles, shape.out_channels + PointMatrices::kSkew);

  cpu.parallel_for(workers, 1, [&](Share share) {
    float* scratch = cpu.scratch(share.worker, input_layout.floats() + output_layout.floats());
    const PointMatrices v = input_layout.placed_at(scratch);
    const PointMatrices dm = output_layout.placed_at(scratch + v.floats());
    for (auto worker = static_cast<int>(share.begin); worker < share.end; ++worker) {
      const auto begin = static_cast<int>(Index{outputs.tiles()} * worker / workers);
      const auto end = static_cast<int>(Index{outputs.tiles()} * (worker + 1) / workers);
      for (int first = begin; first < end; first += kGradientBlockTiles) {
        const TileRange range{first, std::min(kGradientBlockTiles, end - first)};
        transform_inputs(inputs, op.x, range, v);
        transform_output_gradients(outputs, op.dy, range, dm);
        for (int point = 0; point < kPoints; ++point) {
          for (int c = 0; c < shape.in_channels; c += kPanelWidth) {
            const int width = std::min(kPanelWidth, round_up(shape.in_channels - c, simd::kLanes));
            multiply({{dm.at(point, 0, 0), 1, dm.row_step},
                      v.at(point, 0, c),
                      sums.at(worker * kPoints + point, 0, c),
                      sums.row_step,
                      shape.out_channels,
                      width,
                      range.count,
                      first > begin});
          }
        }
      }
    }
  });
  write_filter_gradient(cpu, op, sums, workers);
}

}  // namespace slender::kernels
