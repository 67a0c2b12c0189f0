// Both gradients of cpu_winograd.cpp's convolution, by running its three stages backwards. They
// share one transform of dy, which is the largest array. At each point m = v u, so:
//
//   dy -> dm, x -> v      du^T = dm^T v, summed over all tiles      -> dweights
//                         dv = dm u^T                               -> dx
//
// dv takes v's place in memory. Tiles of dx overlap, so each worker takes whole images. Bound by
// the FMA units once there are 64 channels or more.
//
// In bf16 the factors are rounded as they leave their transforms, in pairs of tiles. The last
// transforms magnify that to about a percent, which is little beside a batch's own noise. The
// forward pass is never rounded.
#include <algorithm>
#include <optional>

#include "kernels/conv/routes.hpp"
#include "kernels/conv/winograd_filters.hpp"
#include "kernels/matmul/bf16.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender::kernels {
namespace {

using namespace winograd;

// The depth of du's products. Each block reads and writes all of du and reads all of u, so large
// filters need more tiles to pay for that.
int gradient_block_tiles(const ConvShape& shape) {
  return shape.in_channels * shape.out_channels >= 128 * 256 ? 96 : 48;
}

// One worker's matrices. `u` has no data where dx is not wanted, nor `du` where dweights is not.
struct GradientPoints {
  PointMatrices dm;
  PointMatrices v;
  PointMatrices u;
  PointMatrices du;
  Elements elements;
  float* paired_channels;  // in bf16: one point of dm again, as dv needs it
};

// Some input channels at one point.
struct PointSlice {
  PointSlice next(int inputs) const {
    const int end = first_channel + channels;
    if (end < inputs) return {point, end, std::min(kSliceChannels, inputs - end)};
    return {point + 1, 0, std::min(kSliceChannels, inputs)};
  }

  Region of(const PointMatrices& matrices) const {
    if (matrices.data == nullptr || point == kPoints) return {};
    return matrices.panels(point, first_channel, channels);
  }

  int point;
  int first_channel;
  int channels;
};

// One point's dm as the left side of each product: summed over the tiles, and over the outputs.
struct LeftSides {
  LeftSides(const GradientPoints& points, int point, int tiles, int outputs)
      : for_du{points.dm.at(point, 0, 0), 1, points.dm.row_step}, for_dv(for_du.transposed()) {
    if (points.elements == Elements::float32 || points.u.data == nullptr) return;
    for_dv = pair_along_rows(for_dv, ceil_div(tiles, 2), outputs, points.paired_channels);
  }

  StridedMatrix for_du;
  StridedMatrix for_dv;
};

PanelProduct in_precision(const GradientPoints& points, PanelProduct product) {
  if (points.elements == Elements::float32) return product;
  product.depth = ceil_div(product.depth, 2);
  product.elements = Elements::bf16_pairs;
  return product;
}

PanelProduct product_for_du(const GradientPoints& points, const LeftSides& dm,
                            const PointSlice& slice, int tiles, int outputs, bool accumulate) {
  const PointMatrices& du = points.du;
  return in_precision(points, {.a = dm.for_du,
                               .panels = points.v.at(slice.point, 0, slice.first_channel),
                               .c = du.at(slice.point, 0, slice.first_channel),
                               .c_row_step = du.row_step,
                               .rows = outputs,
                               .width = round_up(slice.channels, simd::kLanes),
                               .depth = tiles,
                               .accumulate = accumulate,
                               .panel_step = points.v.panel_step,
                               .c_panel_step = du.panel_step});
}

PanelProduct product_for_dv(const GradientPoints& points, const LeftSides& dm,
                            const PointSlice& slice, int tiles, int outputs) {
  const PointMatrices& v = points.v;
  return in_precision(points, {.a = dm.for_dv,
                               .panels = points.u.at(slice.point, 0, slice.first_channel),
                               .c = v.at(slice.point, 0, slice.first_channel),
                               .c_row_step = v.row_step,
                               .rows = tiles,
                               .width = round_up(slice.channels, simd::kLanes),
                               .depth = outputs,
                               .accumulate = false,
                               .panel_step = points.u.panel_step,
                               .c_panel_step = v.panel_step});
}

// Each product prefetches the next one's operands, and a piece of the next block's pixels.
void multiply_gradients(const ConvGradients& op, const GradientPoints& points, TileRange range,
                        bool first_block) {
  const int inputs = op.shape.in_channels;
  const int outputs = op.shape.out_channels;
  const TiledImages tiled = TiledImages::inputs_of(op.shape);
  const Region next_x = tiled.part_of(tiled.all_of(op.x), range.next());
  std::array<Region, 3> next_dy = op.sources_of_dy();
  for (Region& source : next_dy) source = tiled.part_of(source, range.next());
  const bool both = op.dweights != nullptr && op.dx != nullptr;

  const int slices = kPoints * ceil_div(inputs, kSliceChannels);
  PointSlice slice{0, 0, std::min(kSliceChannels, inputs)};
  std::optional<LeftSides> dm;
  for (int number = 0; number < slices; ++number) {
    if (slice.first_channel == 0) dm.emplace(points, slice.point, range.count, outputs);
    const PointSlice next = slice.next(inputs);
    const bool point_ends = next.point != slice.point;
    constexpr int kDuringDu = 5;
    const std::array upcoming{next_dy[0].piece(number, slices),
                              next_dy[1].piece(number, slices),
                              next_dy[2].piece(number, slices),
                              (both ? slice : next).of(points.u),
                              next.of(points.v),
                              next_x.piece(number, slices),
                              next.of(points.du),
                              point_ends ? points.dm.matrix(next.point % kPoints) : Region{}};
    const std::span<const Region> all(upcoming);
    if (op.dweights != nullptr) {
      multiply(product_for_du(points, *dm, slice, range.count, outputs, !first_block),
               both ? all.first(kDuringDu) : all);
    }
    if (op.dx != nullptr) {
      multiply(product_for_dv(points, *dm, slice, range.count, outputs),
               both ? all.subspan(kDuringDu) : all);
    }
    slice = next;
  }
}

// Takes tiles [begin, end) through all the stages, a block at a time.
void run_tiles(const ConvGradients& op, const TileMover& mover, const GradientPoints& points,
               int begin, int end) {
  const int block = gradient_block_tiles(op.shape);
  for (int first = begin; first < end; first += block) {
    const TileRange range{first, std::min(block, end - first)};
    mover.read_output_gradients(op, range, points.dm, points.elements);
    if (op.dweights != nullptr) mover.read_inputs(op.x, range, points.v, points.elements);
    multiply_gradients(op, points, range, first == begin);
    if (op.dx != nullptr) mover.write_input_gradients(points.v, range, op.dx);
  }
}

}  // namespace

void conv_by_winograd(Cpu& cpu, const ConvGradients& op) {
  const ConvShape& shape = op.shape;
  const int inputs = shape.in_channels;
  const int outputs = shape.out_channels;
  const TiledImages tiled = TiledImages::outputs_of(shape);
  const int block = gradient_block_tiles(shape);
  const int workers = std::min({cpu.threads(), shape.batch, ceil_div(tiled.tiles(), block)});
  const auto first_tile_of = [&](Index worker) {
    return static_cast<int>(shape.batch * worker / workers) * tiled.tiles_per_image();
  };

  const bool in_bf16 = cpu.precisions.conv == Precision::bf16;
  const Elements elements = in_bf16 ? Elements::bf16_pairs : Elements::float32;
  std::optional<TransformedFilters> filters;
  if (op.dx != nullptr) {
    const Index tap_step = inputs;
    filters.emplace(cpu, StridedMatrix{op.weights, shape.patch_size(), 1}, tap_step, outputs,
                    inputs, elements);
  }
  const auto du = PointMatrices::in_panels(outputs, inputs);
  const auto sums = op.dweights != nullptr ? cpu.allocate<float>(workers * du.floats()) : nullptr;
  const auto v = PointMatrices::in_panels(block, inputs);
  // The longer rows keep the columns of dm, which are the rows of dm^T, out of each other's way.
  const auto dm =
      PointMatrices::row_major(in_bf16 ? block / 2 : block, outputs + PointMatrices::kSkew);
  const Index point_floats = dm.floats() + v.floats() + 2 * dm.point_step;

  cpu.parallel_for(workers, 1, [&](Share share) {
    const int worker = share.worker;  // there are enough threads for one worker a share
    float* scratch = cpu.scratch(worker, point_floats + TileMover::scratch_floats(shape));
    const GradientPoints points{
        .dm = dm.placed_at(scratch),
        .v = v.placed_at(scratch + dm.floats()),
        .u = filters ? filters->points : PointMatrices{},
        .du = du.placed_at(sums ? sums.get() + worker * du.floats() : nullptr),
        .elements = elements,
        .paired_channels = scratch + dm.floats() + v.floats()};
    const TileMover mover(shape, scratch + point_floats);
    run_tiles(op, mover, points, first_tile_of(worker), first_tile_of(worker + 1));
  });
  if (sums) write_filter_gradient(cpu, shape, du.placed_at(sums.get()), workers, op.dweights);
}

}  // namespace slender::kernels
