// A tile of 6 rows by 2 vectors (4, where there are 32 registers) keeps its sums in registers. Each
// step along the depth loads one row of the panel, broadcasts six values of A and does a
// multiply-add for each sum, so the FMA units are the limit. A is read in place, since a broadcast
// does not care about strides.
#include "kernels/matmul/panel.hpp"

#include "kernels/matmul/bf16.hpp"
#include "kernels/runtime/vectors.hpp"

namespace slender::kernels {
namespace {

using simd::Floats;
using simd::kLanes;

// About a dozen cycles, in which memory can deliver one cache line at best.
constexpr int kStepsPerPrefetch = 4 / kPanelVectors;

// Half a panel, as in a layer of 32 channels, leaves registers for more rows.
constexpr int kNarrowVectors = kPanelVectors == 4 ? 2 : 0;
constexpr int kNarrowTileRows = 8;

struct FloatProducts {
  using Sums = Floats;

  static Sums add(Sums sums, const float* a, Floats b) { return sums + *a * b; }
};

struct DoubleProducts {
  using Sums = double __attribute__((vector_size(sizeof(Floats))));

  static Sums add(Sums sums, const float* a, Floats b) {
    double factor = 0;
    std::memcpy(&factor, a, sizeof factor);
    return sums + factor * Sums(b);
  }
};

struct SlowPairProducts : FloatProducts {
  static Floats add(Floats sums, const float* a, Floats b) {
    return add_pair_products_slowly(sums, a, b);
  }
};

#ifdef __AVX512BF16__
struct PairProducts : FloatProducts {
  static Floats add(Floats sums, const float* a, Floats b) {
    return _mm512_dpbf16_ps(sums, __m512bh(_mm512_set1_ps(*a)), __m512bh(b));
  }
};
#else
using PairProducts = SlowPairProducts;
#endif

// `strip` has one panel. The unrolling lets `sums` live in registers. Inlined among its callers'
// loops, GCC would move some of them to the stack.
template <class Products, int Rows, int Vectors>
[[gnu::noinline]] void multiply_tile(const PanelProduct& strip, int first_row, PrefetchWalk walk) {
  StridedMatrix a = strip.a.from(first_row, 0);
  const float* b_row = strip.panels;
  using Sums = typename Products::Sums;
  Sums sums[Rows][Vectors] = {};
  const auto step = [&]() __attribute__((always_inline)) {
    Floats b[Vectors];
#pragma GCC unroll 4
    for (int j = 0; j < Vectors; ++j) b[j] = simd::load_once(b_row + j * kLanes);
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 4
      for (int j = 0; j < Vectors; ++j)
        sums[i][j] = Products::add(sums[i][j], a.data + i * a.row_step, b[j]);
    }
    a.data += a.column_step;
    b_row += kPanelWidth;
  };
  // The loop may take its steps in twos, and then an odd one goes first.
  if (kStepsPerPrefetch == 2 && strip.depth % 2 == 1) step();
  for (int left = strip.depth / kStepsPerPrefetch; left > 0; --left) {
    walk.advance();
    step();
    if constexpr (kStepsPerPrefetch == 2) step();
  }

  const int last_lanes = strip.width - (Vectors - 1) * kLanes;
  const bool accumulate = strip.accumulate;
  const float* bias = strip.bias;
  const Index c_row_step = strip.c_row_step;
  float* c_row = strip.c + first_row * c_row_step;
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i, c_row += c_row_step) {
#pragma GCC unroll 4
    for (int j = 0; j < Vectors; ++j) {
      const int lanes = j == Vectors - 1 ? last_lanes : kLanes;
      Sums sum = sums[i][j];
      if (accumulate) sum += Sums(simd::load(c_row + j * kLanes, lanes));
      if (bias != nullptr) sum += Sums(simd::load(bias + j * kLanes, lanes));
      simd::store(c_row + j * kLanes, Floats(sum), lanes);
    }
  }
}

// Goes down one panel, which stays in L1, with the largest tile that fits and then smaller ones.
template <class Products, int Rows = kTileRows, int Vectors = kPanelVectors>
void multiply_strip(const PanelProduct& strip, int row, PrefetchPlan& prefetches) {
  if constexpr (Vectors > 1) {
    if (strip.width <= (Vectors - 1) * kLanes)
      return multiply_strip<Products, Rows, Vectors - 1>(strip, row, prefetches);
  }
  if constexpr (Vectors == kNarrowVectors && Rows == kTileRows) {
    for (; strip.rows - row >= kNarrowTileRows; row += kNarrowTileRows)
      multiply_tile<Products, kNarrowTileRows, Vectors>(strip, row, prefetches.next_walk());
  }
  // A tile of two rows has too few sums to hide the FMA's latency, so the last 8 rows are 4 + 4.
  const auto suits = [](int rows_left) {
    const bool fits = rows_left >= Rows;
    const bool splits_eight_unevenly = rows_left == 8 && Rows > 4;
    return fits && !splits_eight_unevenly;
  };
  for (; suits(strip.rows - row); row += Rows)
    multiply_tile<Products, Rows, Vectors>(strip, row, prefetches.next_walk());
  if constexpr (Rows > 1) {
    if (row < strip.rows) multiply_strip<Products, Rows - 1, Vectors>(strip, row, prefetches);
  }
}

template <class Products>
void multiply_panels(const PanelProduct& product, std::span<const Region> upcoming) {
  const bool narrow = ceil_div(product.width, kLanes) == kNarrowVectors;
  const Index tiles = Index{ceil_div(product.width, kPanelWidth)} *
                      ceil_div(product.rows, narrow ? kNarrowTileRows : kTileRows);
  PrefetchPlan prefetches(upcoming, tiles, product.depth / kStepsPerPrefetch);
  PanelProduct strip = product;
  for (int column = 0; column < product.width; column += kPanelWidth) {
    strip.width = std::min(kPanelWidth, product.width - column);
    if (product.bias != nullptr) strip.bias = product.bias + column;
    multiply_strip<Products>(strip, 0, prefetches);
    strip.panels += product.panel_step;
    strip.c += product.c_panel_step;
  }
}

}  // namespace

void multiply(const PanelProduct& product, std::span<const Region> upcoming) {
  if (product.elements == Elements::float32) {
    multiply_panels<FloatProducts>(product, upcoming);
  } else if (product.elements == Elements::float64) {
    multiply_panels<DoubleProducts>(product, upcoming);
  } else if (cpu_has_bf16()) {
    multiply_panels<PairProducts>(product, upcoming);
  } else {
    multiply_panels<SlowPairProducts>(product, upcoming);
  }
}

}  // namespace slender::kernels
