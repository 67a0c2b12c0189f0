// dweights (filters x patch size) = dy^T (filters x pixels) times patches (pixels x patch size).
//
// The result is small and the depth is every pixel of the batch, so the depth is split among blocks
// (blockIdx.z). Each writes a sum of its own, and a reduction adds them in a fixed order: atomics
// would give other bits at each run. Eight threads copy 128 bytes of one pixel. Bound by L2.
#include "kernels/conv/pipeline.cuh"
#include "kernels/reduce/reduce.hpp"

namespace slender::kernels {
namespace {

template <class Tile, Precision Math>
__global__ void __launch_bounds__(Tile::kThreads)
    conv_weight_gemm(PatchMatrix patches, PlainMatrix dy, int steps_per_split, float* sums) {
  using Loop = Pipeline<Tile, LineMajor, Math>;
  using Product = typename Loop::Product;
  constexpr int kPixelsPerPass = Tile::kThreads / 8;
  constexpr int kFilterGroups = Tile::kRows / 32;
  constexpr int kTapGroups = Tile::kColumns / 32;
  const int left = static_cast<int>(blockIdx.x) * Tile::kColumns;
  const int top = static_cast<int>(blockIdx.y) * Tile::kRows;
  const int first_step = static_cast<int>(blockIdx.z) * steps_per_split;
  const int line = static_cast<int>(threadIdx.x % 8) * 4;

  PatchMatrix::Place taps[kTapGroups];
#pragma unroll
  for (int group = 0; group < kTapGroups; ++group)
    taps[group] = patches.tap(left + 32 * group + line);

  const auto for_each_chunk = [&](int step, const auto& visit) {
#pragma unroll
    for (int pass = 0; pass < kDepth / kPixelsPerPass; ++pass) {
      const int depth = pass * kPixelsPerPass + static_cast<int>(threadIdx.x / 8);
      const int pixel = (first_step + step) * kDepth + depth;
      const int number = pass * (kFilterGroups + kTapGroups);
#pragma unroll
      for (int group = 0; group < kFilterGroups; ++group) {
        visit(number + group, LineMajor::offset<Tile::kRows>(32 * group + line, depth),
              dy.at(pixel, top + 32 * group + line));
      }
      const PatchMatrix::Place corner = patches.corner(pixel);
#pragma unroll
      for (int group = 0; group < kTapGroups; ++group) {
        visit(number + kFilterGroups + group,
              Loop::kSecondOperand + LineMajor::offset<Tile::kColumns>(32 * group + line, depth),
              patches.at(corner, taps[group]));
      }
    }
  };
  Product product;
  Loop::run(min(steps_per_split, ceil_div(patches.rows, kDepth) - first_step), for_each_chunk,
            product);

#pragma unroll
  for (int i = 0; i < Product::kOwnRows; ++i) {
    const int row = top + Product::row(i);
    float* target = sums + (Index{blockIdx.z} * dy.columns + row) * patches.columns;
#pragma unroll
    for (int at = 0; at < Product::kColumnTiles / 2; ++at) {
      const int j = at / 2 * 4;
      const int side = at % 2;
      const int column = left + Product::column(j, side);
      const Pack<4> values{{product.sum(i, j, side), product.sum(i, j + 1, side),
                            product.sum(i, j + 2, side), product.sum(i, j + 3, side)}};
      if (row < dy.columns && column < patches.columns) store_pack(target + column, values);
    }
  }
}

template <Precision Math, class... Tiles>
void launch_split(Cuda& cuda, const PatchMatrix& patches, const PlainMatrix& dy, float* dweights,
                  const ConvPlan& plan) {
  TileChoice<LineMajor, Math, Tiles...>::pick(
      cuda, plan, dy.columns, patches.columns, [&]<class Tile>(Tile /*tile*/) {
        // One wave of eight warps to a multiprocessor, unless a split would be too short to pay for
        // its sum.
        constexpr int kLeastSteps = 4;
        dim3 grid(ceil_div(patches.columns, Tile::kColumns), ceil_div(dy.columns, Tile::kRows));
        const int wave = cuda.multiprocessors() * (8 * kWarpSize / Tile::kThreads);
        const int steps = ceil_div(patches.rows, kDepth);
        const int steps_per_split = std::max(
            kLeastSteps, ceil_div(steps, std::max(wave / static_cast<int>(grid.x * grid.y), 1)));
        grid.z = ceil_div(steps, steps_per_split);

        const Index size = Index{dy.columns} * patches.columns;
        const auto sums = grid.z > 1 ? cuda.allocate<float>(grid.z * size) : nullptr;
        cuda.launch(conv_weight_gemm<Tile, Math>,
                    {grid, Tile::kThreads, Pipeline<Tile, LineMajor, Math>::kSharedBytes}, patches,
                    dy, steps_per_split, sums ? sums.get() : dweights);
        if (sums) Reduce{Reduce::Kind::sum, sums.get(), dweights, 1, grid.z, size}.run(cuda);
      });
}

}  // namespace

// A 3x3 patch of 32 n channels is a whole number of tiles 96 wide.
void launch_weight_gemm(Cuda& cuda, const PatchMatrix& patches, const PlainMatrix& dy,
                        float* dweights, const ConvPlan& plan) {
  using Short = BlockTile<64, 96, 32, 96>;
  using Tall = BlockTile<128, 96, 32, 96>;
  using Square = BlockTile<128, 128, 64, 64>;
  switch (cuda.precisions.conv) {
    case Precision::fp32:
      return launch_split<Precision::fp32, BlockTile<64, 64, 32, 32>, BlockTile<128, 64, 64, 32>>(
          cuda, patches, dy, dweights, plan);
    case Precision::tf32:
      return launch_split<Precision::tf32, Short, Tall, Square>(cuda, patches, dy, dweights, plan);
    case Precision::bf16:
      return launch_split<Precision::bf16, Short, Tall, Square>(cuda, patches, dy, dweights, plan);
  }
}

}  // namespace slender::kernels
