// The CPU's inner matrix product: any number of rows of A times one narrow panel of B.
#pragma once

#include "kernels/runtime/contract.hpp"
#include "kernels/runtime/simd.hpp"

namespace slender::kernels {

// A tile's sums fill three quarters of the vector registers; a row of B takes most of the rest.
constexpr int kTileRows = 6;
constexpr int kPanelVectors = simd::kRegisters / 8;
constexpr int kPanelWidth = kPanelVectors * simd::kLanes;

// A slice of a panel this deep stays in L1.
constexpr int kMaxSliceDepth = kPanelWidth > 32 ? 128 : 256;

// Element (i, j) is at data[i * row_step + j * column_step].
struct StridedMatrix {
  StridedMatrix from(Index row, Index column) const {
    return {data + row * row_step + column * column_step, row_step, column_step};
  }

  const float* data;
  Index row_step;
  Index column_step;
};

// c (rows x width) = or += a (rows x depth) panel (depth x width), with width <= kPanelWidth.
struct PanelProduct {
  StridedMatrix a;
  const float* panel;  // rows kPanelWidth apart, readable up to a whole vector
  float* c;
  Index c_row_step;
  int rows;
  int width;
  int depth;
  bool accumulate;
};

void multiply(const PanelProduct& product);

// Copies the first depth x width elements of b into a panel. One of b's steps must be 1.
void pack_panel(const StridedMatrix& b, int depth, int width, float* panel);

// A whole right-hand side in panels, for products that use it many times.
class PackedMatrix {
 public:
  PackedMatrix(Cpu& cpu, const StridedMatrix& b, int depth, int width);

  // c (rows x width, row-major) = or += a times this, on the calling thread.
  void multiply(const StridedMatrix& a, int rows, float* c, bool accumulate) const;

 private:
  std::shared_ptr<float> panels_;
  int depth_;
  int width_;
};

}  // namespace slender::kernels
