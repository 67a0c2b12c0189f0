// y (pixels x filters) = patches (pixels x patch size) times the transposed weights. The input
// gradient is this kernel too.
//
// A block takes a tile of y, and eight threads copy each 128-byte line of an operand. At the
// paper's sizes the tensor cores wait for L2, since each pixel of x is read once per tap.
#include "kernels/conv/pipeline.cuh"

namespace slender::kernels {
namespace {

// Each warp reports the moments of its rows, about its first row, as one part.
template <class Product>
__device__ __forceinline__ void write_moments(const ForwardGemm& gemm, Product& product, int top,
                                              int left) {
  constexpr int kWarpRows = 8 * Product::kOwnRows;
  const int count = min(gemm.patches.rows - top - Product::first_row(), kWarpRows);
  if (count <= 0) return;
#pragma unroll
  for (int at = 0; at < 2 * Product::kColumnTiles; ++at) {
    const float pivot = __shfl_sync(kWholeWarp, product.sum(0, at / 2, at % 2), lane_id() % 4);
    float sum = 0;
    float squares = 0;
#pragma unroll
    for (int i = 0; i < Product::kOwnRows; ++i) {
      const float offset =
          top + Product::row(i) < gemm.patches.rows ? product.sum(i, at / 2, at % 2) - pivot : 0;
      sum += offset;
      squares += offset * offset;
    }
#pragma unroll
    for (int distance = 4; distance < kWarpSize; distance *= 2) {
      sum += __shfl_xor_sync(kWholeWarp, sum, distance);
      squares += __shfl_xor_sync(kWholeWarp, squares, distance);
    }
    const int column = left + Product::column(at / 2, at % 2);
    if (lane_id() < 4 && column < gemm.weights.rows) {
      gemm.moments.set((top + Product::first_row()) / kWarpRows, column,
                       Moments::about(pivot, static_cast<float>(count), sum, squares));
    }
  }
}

template <class Product>
__device__ __forceinline__ void write_tile(const ForwardGemm& gemm, Product& product, int top,
                                           int left) {
  const int filters = gemm.weights.rows;
#pragma unroll
  for (int j = 0; j < Product::kColumnTiles; j += 2) {
    const int column = left + Product::column(j, 0);
    Pack<4> bias{};
    if (gemm.bias != nullptr) bias = load_pack<4>(gemm.bias + column, filters - column);
#pragma unroll
    for (int i = 0; i < Product::kOwnRows; ++i) {
      Pack<4> values;
#pragma unroll
      for (int k = 0; k < 4; ++k) values[k] = product.sum(i, j + k / 2, k % 2) += bias[k];
      const Index row = top + Product::row(i);
      // With a ragged count of filters, rows are not aligned for a 16-byte store.
      if (row >= gemm.patches.rows || column >= filters) continue;
      if (filters % 4 == 0) {
        store_pack(gemm.y + row * filters + column, values);
        continue;
      }
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        if (column + k < filters) gemm.y[row * filters + column + k] = values[k];
      }
    }
  }
}

template <class Tile, Precision Math>
__global__ void __launch_bounds__(Tile::kThreads) conv_forward_gemm(ForwardGemm gemm) {
  using Loop = Pipeline<Tile, DepthMajor, Math>;
  constexpr int kLinesPerPass = Tile::kThreads / kQuads;
  constexpr int kPatchPasses = Tile::kRows / kLinesPerPass;
  const int top = static_cast<int>(blockIdx.x) * Tile::kRows;
  const int left = static_cast<int>(blockIdx.y) * Tile::kColumns;
  const int line = static_cast<int>(threadIdx.x / kQuads);
  const int quad = static_cast<int>(threadIdx.x % kQuads);
  // The permutation of quads repeats every 16 lines, so one offset serves all passes.
  static_assert(kLinesPerPass % 16 == 0);
  const int own_offset = DepthMajor::offset(line, quad);

  PatchMatrix::Place corners[kPatchPasses];
#pragma unroll
  for (int pass = 0; pass < kPatchPasses; ++pass)
    corners[pass] = gemm.patches.corner(top + line + pass * kLinesPerPass);

  const auto for_each_chunk = [&](int step, const auto& visit) {
    const int depth = step * kDepth + 4 * quad;
    const PatchMatrix::Place tap = gemm.patches.tap(depth);
#pragma unroll
    for (int pass = 0; pass < Loop::kChunksPerThread; ++pass) {
      visit(pass, own_offset + pass * kLinesPerPass * kDepth,
            pass < kPatchPasses
                ? gemm.patches.at(corners[pass % kPatchPasses], tap)
                : gemm.weights.at(left + line + (pass - kPatchPasses) * kLinesPerPass, depth));
    }
  };
  typename Loop::Product product;
  Loop::run(ceil_div(gemm.patches.columns, kDepth), for_each_chunk, product);
  write_tile(gemm, product, top, left);
  if (gemm.moments.data != nullptr) write_moments(gemm, product, top, left);
}

template <Precision Math, class... Tiles>
void launch_forward(Cuda& cuda, ForwardGemm gemm, OwnedMoments* moments, const ConvPlan& plan) {
  const int pixels = gemm.patches.rows;
  const int filters = gemm.weights.rows;
  TileChoice<DepthMajor, Math, Tiles...>::pick(
      cuda, plan, pixels, filters, [&]<class Tile>(Tile /*tile*/) {
        if (moments != nullptr) {
          *moments = OwnedMoments::allocate(cuda, ceil_div(pixels, Tile::kWarpRows), filters);
          gemm.moments = moments->parts;
        }
        const dim3 grid(ceil_div(pixels, Tile::kRows), ceil_div(filters, Tile::kColumns));
        cuda.launch(conv_forward_gemm<Tile, Math>,
                    {grid, Tile::kThreads, Pipeline<Tile, DepthMajor, Math>::kSharedBytes}, gemm);
      });
}

}  // namespace

void launch_forward_gemm(Cuda& cuda, const ForwardGemm& gemm, OwnedMoments* moments,
                         const ConvPlan& plan) {
  using Narrow = BlockTile<128, 32, 32, 32>;
  using Medium = BlockTile<128, 64, 64, 32>;
  using Wide = BlockTile<128, 128, 64, 64>;
  switch (cuda.precisions.conv) {
    case Precision::fp32:
      return launch_forward<Precision::fp32, Narrow, Medium>(cuda, gemm, moments, plan);
    case Precision::tf32:
      return launch_forward<Precision::tf32, Narrow, Medium, Wide>(cuda, gemm, moments, plan);
    case Precision::bf16:
      return launch_forward<Precision::bf16, Narrow, Medium, Wide>(cuda, gemm, moments, plan);
  }
}

}  // namespace slender::kernels
