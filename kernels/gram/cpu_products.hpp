// The dot products of `side` float64 vectors with each other, which the rank kernel needs too.
//
// The vectors' elements are made a slice at a time, straight into panels (matmul/panel.hpp). One
// panel times another is a square of the result, and the threads share out the squares on and below
// the diagonal. Bound by the FMA units.
#pragma once

#include <algorithm>

#include "kernels/matmul/panel.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender::kernels {

constexpr int kPanelDoubles = kPanelWidth / 2;
// Every slice reads and writes the whole result, so a slice is a few panels deep.
constexpr int kGramSliceDepth = 2 * kMaxSliceDepth;

// Elements [first_element, first_element + depth) of some vectors, side by side.
struct GramPanel {
  double& at(int element, int vector) const { return data[element * kPanelDoubles + vector]; }

  // From value_of(row, column) of a row-major matrix, whose rows or columns are the vectors.
  void fill(bool vectors_are_rows, const auto& value_of) const {
    if (vectors_are_rows) {
      for (int i = 0; i < vectors; ++i) {
        for (int k = 0; k < depth; ++k) at(k, i) = value_of(first_vector + i, first_element + k);
      }
      return;
    }
    for (int k = 0; k < depth; ++k) {
      SLENDER_VECTORISE
      for (int i = 0; i < vectors; ++i) at(k, i) = value_of(first_element + k, first_vector + i);
    }
  }

  double* data;
  Index first_vector;
  int vectors;
  Index first_element;
  int depth;
};

// Sets the lower triangle of the column-major `gram`.
void multiply_vectors(Cpu& cpu, int side, Index length,
                      const std::function<void(const GramPanel&)>& fill, double* gram);

}  // namespace slender::kernels
