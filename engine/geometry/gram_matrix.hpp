// The float64 dot products of a centred matrix's rows, or of its columns if those are fewer.
#pragma once

#include <algorithm>
#include <vector>

#include "engine/tensor.hpp"
#include "kernels/gram/gram.hpp"

namespace slender {

struct GramMatrix {
  // `standardise` gives each column a norm of 1 first.
  GramMatrix(const Tensor& x, bool standardise);

  double at(Index i, Index j) const {
    return values[std::min(i, j) * stored_side + std::max(i, j)];
  }

  int rows;
  bool wide;  // then the products are the rows', and one more row holds the columns' means
  int side;
  int stored_side;
  std::vector<double> values;
  std::vector<kernels::ColumnScaling> scalings;
};

}  // namespace slender
