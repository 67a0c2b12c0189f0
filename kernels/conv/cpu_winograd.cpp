// 3x3 convolution by Winograd's method (winograd.hpp). Summed over channels, the elementwise
// product at each of the 36 points is a matrix product:
//
//   x -> v (tiles x inputs)   times   u (inputs x outputs)   is   m (tiles x outputs) -> y
//
// A thread takes a block of tiles through all three stages (transform, products, transform back),
// so the points stay in its caches. Bound by the FMA units once there are 64 channels or more.
#include <algorithm>

#include "kernels/conv/routes.hpp"
#include "kernels/conv/winograd_filters.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender::kernels {
namespace {

using namespace winograd;

// More tiles would leave the cache; fewer would wait for the filters, which each block reads anew.
constexpr int kBlockTiles = 8 * kTileRows;

// One thread's matrices.
struct ForwardPoints {
  PointMatrices v;
  PointMatrices u;
  PointMatrices m;
};

// Makes a slice of m's channels at every point. Meanwhile it prefetches the next point's operands,
// and the pixels that the transforms will need next.
void multiply_points(const ForwardPoints& points, int tiles, int inputs, const OutputSlice& slice,
                     const Region& next_x, const Region& next_y) {
  const auto& [v, u, m] = points;
  for (int point = 0; point < kPoints; ++point) {
    const int next = (point + 1) % kPoints;
    const std::array upcoming{next_x.piece(point, kPoints), next_y.piece(point, kPoints),
                              u.panels(next, slice.first_channel, slice.channels), v.matrix(next)};
    multiply({.a = {v.at(point, 0, 0), v.row_step, 1},
              .panels = u.at(point, 0, slice.first_channel),
              .c = m.at(point, 0, 0),
              .c_row_step = m.row_step,
              .rows = tiles,
              .width = round_up(slice.channels, simd::kLanes),
              .depth = inputs,
              .accumulate = false,
              .panel_step = u.panel_step},
             upcoming);
  }
}

void run_block(const Conv& op, const TileMover& mover, const ForwardPoints& points, int block) {
  const TiledImages inputs = TiledImages::inputs_of(op.shape);
  const TiledImages outputs = TiledImages::outputs_of(op.shape);
  const int first = block * kBlockTiles;
  const TileRange range{first, std::min(kBlockTiles, outputs.tiles() - first)};
  const Region next_x = inputs.part_of(inputs.all_of(op.x), range.next());
  const Region own_y = outputs.part_of(outputs.all_of(op.y), range);
  const PartMoments* moments = op.moments != nullptr ? &op.moments->parts : nullptr;

  mover.read_inputs(op.x, range, points.v);
  for (int channel = 0; channel < outputs.channels; channel += kSliceChannels) {
    const int channels = std::min(kSliceChannels, outputs.channels - channel);
    const OutputSlice slice{op.y, op.bias, channel, channels, moments, block};
    const bool first_slice = channel == 0;
    const bool last_slice = channel + channels == outputs.channels;
    multiply_points(points, range.count, inputs.channels, slice, last_slice ? next_x : Region{},
                    first_slice ? own_y : Region{});
    mover.write_outputs(points.m, range, slice);
  }
}

}  // namespace

void conv_by_winograd(Cpu& cpu, const Conv& op) {
  const ConvShape& shape = op.shape;
  const int inputs = shape.in_channels;
  const int outputs = shape.out_channels;
  const int blocks = ceil_div(TiledImages::outputs_of(shape).tiles(), kBlockTiles);
  if (op.moments != nullptr) *op.moments = OwnedMoments::allocate(cpu, blocks, outputs);
  const Index tap_step = inputs;
  const TransformedFilters u(cpu, {op.weights, 1, shape.patch_size()}, tap_step, inputs, outputs);
  const auto v = PointMatrices::row_major(kBlockTiles, inputs);
  const auto m = PointMatrices::row_major(kBlockTiles, std::min(outputs, kSliceChannels));
  const Index point_floats = v.floats() + m.floats();

  cpu.parallel_for(blocks, 1, [&](Share share) {
    float* scratch = cpu.scratch(share.worker, point_floats + TileMover::scratch_floats(shape));
    const ForwardPoints points{v.placed_at(scratch), u.points, m.placed_at(scratch + v.floats())};
    const TileMover mover(shape, scratch + point_floats);
    for (auto block = static_cast<int>(share.begin); block < share.end; ++block)
      run_block(op, mover, points, block);
  });
}

}  // namespace slender::kernels
