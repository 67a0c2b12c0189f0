// A tile of 6 rows by 4 vectors (2 without AVX-512) keeps its sums in registers. Each step along
// the depth loads one row of the panel, broadcasts six values of A and issues 24 multiply-adds, so
// the FMA units are the limit. A is read in place, since a broadcast does not care about strides.
#include "kernels/matmul/panel.hpp"

#include <algorithm>

#include "kernels/runtime/cpu.hpp"

namespace slender::kernels {
namespace {

using simd::Floats;
using simd::kLanes;

template <int Rows, int Vectors>
void multiply_tile(const PanelProduct& product, int first_row) {
  const StridedMatrix a = product.a.from(first_row, 0);
  const float* a_column = a.data;
  const float* b_row = product.panel;
  Floats sums[Rows][Vectors] = {};
  for (int left = product.depth; left > 0; --left) {
    Floats b[Vectors];
#pragma GCC unroll 4
    for (int j = 0; j < Vectors; ++j) b[j] = simd::load_once(b_row + j * kLanes);
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
      const float factor = a_column[i * a.row_step];
#pragma GCC unroll 4
      for (int j = 0; j < Vectors; ++j) sums[i][j] += factor * b[j];
    }
    a_column += a.column_step;
    b_row += kPanelWidth;
  }

  const int last_lanes = product.width - (Vectors - 1) * kLanes;
  const bool accumulate = product.accumulate;
  const Index c_row_step = product.c_row_step;
  float* c_row = product.c + first_row * c_row_step;
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i, c_row += c_row_step) {
#pragma GCC unroll 4
    for (int j = 0; j < Vectors; ++j) {
      const int lanes = j == Vectors - 1 ? last_lanes : kLanes;
      if (accumulate) sums[i][j] += simd::load(c_row + j * kLanes, lanes);
      simd::store(c_row + j * kLanes, sums[i][j], lanes);
    }
  }
}

// The largest tile that fits, then smaller ones for what is left.
template <int Rows, int Vectors>
void multiply_from(const PanelProduct& product, int row) {
  if constexpr (Vectors > 1) {
    if (product.width <= (Vectors - 1) * kLanes) {
      return multiply_from<Rows, Vectors - 1>(product, row);
    }
  }
  for (; row + Rows <= product.rows; row += Rows) multiply_tile<Rows, Vectors>(product, row);
  if constexpr (Rows > 1) {
    if (row < product.rows) multiply_from<Rows - 1, Vectors>(product, row);
  }
}

// Transposes up to kLanes x kLanes elements; the lanes past `width` become zero.
[[gnu::always_inline]] inline void pack_square(const StridedMatrix& b, int depth, int width,
                                               float* panel) {
  std::array<Floats, kLanes> square;
#pragma GCC unroll 16
  for (int j = 0; j < kLanes; ++j) {
    square[j] = j < width ? simd::load(b.from(0, j).data, depth) : Floats{};
  }
  simd::transpose(square);
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) {
    if (i < depth) simd::store(panel + i * kPanelWidth, square[i]);
  }
}

}  // namespace

void multiply(const PanelProduct& product) { multiply_from<kTileRows, kPanelVectors>(product, 0); }

void pack_panel(const StridedMatrix& b, int depth, int width, float* panel) {
  if (b.column_step == 1) {
    for (int i = 0; i < depth; ++i) {
      for (int j = 0; j < width; j += kLanes) {
        const Floats values = simd::load(b.from(i, j).data, std::min(kLanes, width - j));
        simd::store(panel + i * kPanelWidth + j, values);
      }
    }
    return;
  }
  for (int j = 0; j < width; j += kLanes) {
    for (int i = 0; i < depth; i += kLanes) {
      float* target = panel + i * kPanelWidth + j;
      if (i + kLanes <= depth && j + kLanes <= width) {
        pack_square(b.from(i, j), kLanes, kLanes, target);  // constants remove the edge tests
      } else {
        pack_square(b.from(i, j), std::min(kLanes, depth - i), std::min(kLanes, width - j), target);
      }
    }
  }
}

PackedMatrix::PackedMatrix(Cpu& cpu, const StridedMatrix& b, int depth, int width)
    : panels_(cpu.allocate<float>(Index{depth} * round_up(width, kPanelWidth))),
      depth_(depth),
      width_(width) {
  cpu.parallel_for(ceil_div(width, kPanelWidth), Cpu::kGrain / depth / kPanelWidth,
                   [&](Share share) {
                     for (Index column = share.begin * kPanelWidth;
                          column < share.end * kPanelWidth; column += kPanelWidth) {
                       pack_panel(b.from(0, column), depth,
                                  static_cast<int>(std::min<Index>(kPanelWidth, width - column)),
                                  panels_.get() + column * depth);
                     }
                   });
}

void PackedMatrix::multiply(const StridedMatrix& a, int rows, float* c, bool accumulate) const {
  const int slice_depth = ceil_div(depth_, ceil_div(depth_, kMaxSliceDepth));
  for (int done = 0; done < depth_; done += slice_depth) {
    for (int column = 0; column < width_; column += kPanelWidth) {
      kernels::multiply({a.from(0, done),
                         panels_.get() + Index{column} * depth_ + Index{done} * kPanelWidth,
                         c + column, width_, rows, std::min(kPanelWidth, width_ - column),
                         std::min(slice_depth, depth_ - done), accumulate || done > 0});
    }
  }
}

}  // namespace slender::kernels
