// The screening product, on convolution's float32 main loop: a block multiplies 128 points by some
// of another 128, and tests each result against two thresholds. Bound by the FMA units.
#include "kernels/conv/pipeline.cuh"
#include "kernels/neighbours/screen.cuh"

namespace slender::kernels {
namespace {

template <class Product>
__device__ __forceinline__ void offer_tile(const Screen& screen, Product& product, int top,
                                           int left, bool diagonal) {
#pragma unroll
  for (int at = 0; at < 2 * Product::kColumnTiles; ++at) {
    const int column = left + Product::column(at / 2, at % 2);
    if (column >= screen.count) continue;
    const float term = __ldg(screen.terms + column);
    const float threshold = __ldg(screen.thresholds + column);
#pragma unroll
    for (int i = 0; i < Product::kOwnRows; ++i) {
      const int row = top + Product::row(i);
      if (row >= (diagonal ? column : screen.count)) continue;
      const float bound = __ldg(screen.terms + row) + term - 2 * product.sum(i, at / 2, at % 2);
      if (bound < __ldg(screen.thresholds + row)) screen.offer(row, bound, column);
      if (bound < threshold) screen.offer(column, bound, row);
    }
  }
}

template <class Tile, bool InPieces>
__global__ void __launch_bounds__(Tile::kThreads)
    neighbours_screen(Screen screen, int first_distance) {
  using Loop = Pipeline<Tile, DepthMajor, Precision::fp32>;
  using Product = typename Loop::Product;
  constexpr int kLinesPerPass = Tile::kThreads / kQuads;
  constexpr int kRowPasses = Tile::kRows / kLinesPerPass;
  const auto blocks = static_cast<int>(gridDim.x);
  const auto block = static_cast<int>(blockIdx.x);
  const int distance = first_distance + static_cast<int>(blockIdx.y);
  if (2 * distance == blocks && block >= distance) return;  // its opposite has this pair
  const int top = block * Screen::kBlockPoints;
  const int left = (block + distance) % blocks * Screen::kBlockPoints +
                   static_cast<int>(blockIdx.z) * Tile::kColumns;
  if (left >= screen.count) return;
  const PlainMatrix a{screen.centred + Index{top} * screen.depth, screen.count - top, screen.depth};
  const PlainMatrix b{screen.centred + Index{left} * screen.depth, screen.count - left,
                      screen.depth};
  const int line = static_cast<int>(threadIdx.x / kQuads);
  const int quad = static_cast<int>(threadIdx.x % kQuads);

  const auto multiply = [&](int start, int length, Product& product) {
    const auto for_each_chunk = [&](int step, const auto& visit) {
      const int depth = start + step * kDepth + 4 * quad;
#pragma unroll
      for (int pass = 0; pass < Loop::kChunksPerThread; ++pass) {
        visit(pass, DepthMajor::offset(line, quad) + pass * kLinesPerPass * kDepth,
              pass < kRowPasses ? a.at(line + pass * kLinesPerPass, depth)
                                : b.at(line + (pass - kRowPasses) * kLinesPerPass, depth));
      }
    };
    Loop::run(ceil_div(length, kDepth), for_each_chunk, product);
  };
  Product total;
  if constexpr (!InPieces) multiply(0, screen.depth, total);
  for (int start = 0; InPieces && start < screen.depth; start += Screen::kPiece) {
    Product piece;
    multiply(start, min(screen.depth - start, +Screen::kPiece), piece);
#pragma unroll
    for (int at = 0; at < Product::kOwnRows * Product::kColumnTiles * 2; ++at) {
      const int i = at / 2 / Product::kColumnTiles;
      total.sum(i, at / 2 % Product::kColumnTiles, at % 2) +=
          piece.sum(i, at / 2 % Product::kColumnTiles, at % 2);
    }
  }
  offer_tile(screen, total, top, left, distance == 0);
}

template <class Tile, bool InPieces>
void launch_screen(Cuda& cuda, const Screen& screen, int first, int end) {
  const dim3 grid(ceil_div(screen.count, Screen::kBlockPoints), end - first,
                  Screen::kBlockPoints / Tile::kColumns);
  cuda.launch(neighbours_screen<Tile, InPieces>,
              {grid, Tile::kThreads, Pipeline<Tile, DepthMajor, Precision::fp32>::kSharedBytes},
              screen, first);
}

}  // namespace

// Pieces need a second set of sums, and so a smaller tile.
void screen_round(Cuda& cuda, const Screen& screen, int first, int end) {
  if (screen.depth > Screen::kPiece)
    return launch_screen<BlockTile<128, 32, 32, 32>, true>(cuda, screen, first, end);
  launch_screen<BlockTile<128, 64, 64, 32>, false>(cuda, screen, first, end);
}

}  // namespace slender::kernels
