// Exact nearest neighbours among the rows of a float32 or float64 matrix.
#pragma once

#include <span>
#include <vector>

#include "engine/tensor.hpp"
#include "kernels/runtime/real_matrix.hpp"

namespace slender {

// The first axis is the rows; the others are flattened.
kernels::RealMatrix as_matrix(const Tensor& x);

// The first of each set of equal rows, in order. Refuses NaN, infinity and extreme magnitudes.
std::vector<std::int32_t> distinct_rows(const Tensor& x);

// Point i is row rows[i] of the matrix.
struct NeighbourTable {
  // Keeps fewer than `wanted` if there are not that many other points.
  NeighbourTable(const Tensor& x, std::vector<std::int32_t> rows_to_search, int wanted);

  int count() const { return static_cast<int>(rows.size()); }
  // Nearest first.
  std::span<const double> distances_of(Index point) const {
    return std::span(distances).subspan(point * k, k);
  }
  std::span<const std::int32_t> neighbours_of(Index point) const {
    return std::span(neighbours).subspan(point * k, k);
  }

  Tensor matrix;
  std::vector<std::int32_t> rows;
  int k;
  std::vector<double> distances;
  std::vector<std::int32_t> neighbours;
};

}  // namespace slender
