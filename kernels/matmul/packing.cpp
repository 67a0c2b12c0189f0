// Copies matrices into the layouts of panel.hpp.
#include <algorithm>

#include "kernels/matmul/panel.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender::kernels {
namespace {

using simd::Floats;
using simd::kLanes;

// Up to kLanes x kLanes elements. It writes `stored` lanes of each row, zero past `columns`.
[[gnu::always_inline]] inline void transpose_square(const StridedMatrix& source, int rows,
                                                    int columns, int stored, float* target,
                                                    Index row_step) {
  std::array<Floats, kLanes> square;
#pragma GCC unroll 16
  for (int j = 0; j < kLanes; ++j)
    square[j] = j < columns ? simd::load(source.from(0, j).data, rows) : Floats{};
  simd::transpose(square);
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) {
    if (i < rows) simd::store(target + i * row_step, square[i], stored);
  }
}

// The same for any number of rows.
void transpose_strip(const StridedMatrix source, int rows, int columns, int stored, float* target,
                     Index row_step) {
  int i = 0;
  for (; columns == kLanes && i + kLanes <= rows; i += kLanes)  // constants remove the edge tests
    transpose_square(source.from(i, 0), kLanes, kLanes, kLanes, target + i * row_step, row_step);
  for (; i < rows; i += kLanes) {
    transpose_square(source.from(i, 0), std::min(kLanes, rows - i), columns, stored,
                     target + i * row_step, row_step);
  }
}

}  // namespace

void pack_panels(const StridedMatrix b, int depth, int width, float* panels) {
  const auto top_of_column = [&](Index j) {
    return panels + j / kPanelWidth * kPanelWidth * depth + j % kPanelWidth;
  };
  if (b.column_step != 1) {
    for (int j = 0; j < width; j += kLanes) {
      const int columns = std::min(kLanes, width - j);
      transpose_strip(b.from(0, j), depth, columns, kLanes, top_of_column(j), kPanelWidth);
    }
    return;
  }
  // A few rows at a time, so that both the reads and the writes come in runs.
  constexpr int kRows = 4;
  for (int top = 0; top < depth; top += kRows) {
    for (int j = 0; j < width; j += kLanes) {
      const int lanes = std::min(kLanes, width - j);
      float* target = top_of_column(j);
      for (int i = top; i < std::min(top + kRows, depth); ++i)
        simd::store(target + i * kPanelWidth, simd::load(b.from(i, j).data, lanes));
    }
  }
}

void copy_transposed(const StridedMatrix& source, int rows, int columns, float* target,
                     Index target_row_step) {
  for (int j = 0; j < columns; j += kLanes) {
    const int lanes = std::min(kLanes, columns - j);
    transpose_strip(source.from(0, j), rows, lanes, lanes, target + j, target_row_step);
  }
}

PackedMatrix::PackedMatrix(Cpu& cpu, const StridedMatrix& b, int depth, int width)
    : panels_(cpu.allocate<float>(Index{depth} * round_up(width, kPanelWidth))),
      depth_(depth),
      width_(width) {
  const Index grain = Cpu::kGrain / depth / kPanelWidth;
  cpu.parallel_for(ceil_div(width, kPanelWidth), grain, [&](Share share) {
    const Index first = share.begin * kPanelWidth;
    const auto columns = static_cast<int>(std::min<Index>(share.end * kPanelWidth, width) - first);
    pack_panels(b.from(0, first), depth, columns, panels_.get() + first * depth);
  });
}

void PackedMatrix::multiply(const StridedMatrix& a, int rows, float* c, bool accumulate,
                            const float* bias, std::span<const Region> upcoming) const {
  const int slice_depth = slice_depth_for(depth_);
  for (int done = 0; done < depth_; done += slice_depth) {
    const bool first_slice = done == 0;
    kernels::multiply({.a = a.from(0, done),
                       .panels = panels_.get() + Index{done} * kPanelWidth,
                       .c = c,
                       .c_row_step = width_,
                       .rows = rows,
                       .width = width_,
                       .depth = std::min(slice_depth, depth_ - done),
                       .accumulate = accumulate || !first_slice,
                       .panel_step = Index{depth_} * kPanelWidth,
                       .bias = done + slice_depth >= depth_ ? bias : nullptr},
                      first_slice ? upcoming : std::span<const Region>{});
  }
}

}  // namespace slender::kernels
