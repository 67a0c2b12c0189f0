// The CPU's inner matrix product: rows of A, read in place, times a B that is packed into panels.
//
// A panel is a strip of kPanelWidth columns whose rows follow each other in memory, so a product
// reads it from start to end. With a width of 2:
//
//   B = a b c d e      panel 0    panel 1    panel 2
//       f g h i j      a b f g    c d h i    e . j .
#pragma once

#include "kernels/matmul/prefetch.hpp"
#include "kernels/runtime/simd.hpp"

#ifdef SLENDER_COMPILED_ONCE
#error \
    "A panel's width depends on the CPU: add this op to vectorised_ops in kernels/CMakeLists.txt."
#endif

namespace slender::kernels {

// A tile's sums fill three quarters of the vector registers; a row of B takes most of the rest.
constexpr int kTileRows = 6;
constexpr int kPanelVectors = simd::kRegisters / 8;
constexpr int kPanelWidth = kPanelVectors * simd::kLanes;

// A slice of a panel this deep stays in L1.
constexpr int kMaxSliceDepth = kPanelWidth > 32 ? 128 : 256;

// The size of the fewest equal parts of at most `most`, rounded up to a multiple of `unit`.
inline int part_size(int total, int most, int unit) {
  return round_up(ceil_div(total, ceil_div(total, most)), unit);
}

// All routes cut the depth alike, so that a row's sums do not depend on the size of its batch.
inline int slice_depth_for(int depth) { return part_size(depth, kMaxSliceDepth, simd::kLanes); }

// Element (i, j) is at data[i * row_step + j * column_step].
struct StridedMatrix {
  StridedMatrix from(Index row, Index column) const {
    return {data + row * row_step + column * column_step, row_step, column_step};
  }
  StridedMatrix transposed() const { return {data, column_step, row_step}; }

  const float* data;
  Index row_step;
  Index column_step;
};

// What the four bytes of a factor's element hold. bf16.hpp explains the pairs. A float64 takes two
// such words in c too, and then widths and steps count words.
enum class Elements { float32, bf16_pairs, float64 };

// c (rows x width) = or += a (rows x depth) b (depth x width).
struct PanelProduct {
  StridedMatrix a;
  const float* panels;  // of b, whose rows are readable up to a whole vector
  float* c;
  Index c_row_step;
  int rows;
  int width;
  int depth;
  bool accumulate;
  Index panel_step = 0;              // from one panel to the next, if there are several
  Index c_panel_step = kPanelWidth;  // the same for their columns of c
  Elements elements = Elements::float32;
  const float* bias = nullptr;  // added to every row of c
};

// Meanwhile it brings `upcoming` into the cache.
void multiply(const PanelProduct& product, std::span<const Region> upcoming = {});

// Copies the first depth x width elements of b into panels that are depth x kPanelWidth apart. One
// of b's steps must be 1.
void pack_panels(StridedMatrix b, int depth, int width, float* panels);

// Copies a matrix whose row step is 1 into a row-major one.
void copy_transposed(const StridedMatrix& source, int rows, int columns, float* target,
                     Index target_row_step);

// A whole right-hand side in panels, for products that use it many times.
class PackedMatrix {
 public:
  PackedMatrix(Cpu& cpu, const StridedMatrix& b, int depth, int width);

  // c (rows x width, row-major) = or += a times this, plus any bias, on the calling thread.
  void multiply(const StridedMatrix& a, int rows, float* c, bool accumulate,
                const float* bias = nullptr, std::span<const Region> upcoming = {}) const;

 private:
  std::shared_ptr<float> panels_;
  int depth_;
  int width_;
};

}  // namespace slender::kernels
