// Exact nearest neighbours among the rows of a float32 or float64 matrix.
#pragma once

#include <span>
#include <vector>

#include "engine/tensor.hpp"
#include "kernels/runtime/real_matrix.hpp"

namespace slender {

struct GramMatrix;

// The first axis is the rows; the others are flattened.
kernels::RealMatrix as_matrix(const Tensor& x);

// The first of each set of equal rows, in order. Refuses NaN, infinity and extreme magnitudes.
std::vector<std::int32_t> distinct_rows(const Tensor& x);

// The rows are coordinates, or else entry (i, j) of a square matrix is the distance from i to j.
enum class Metric { euclidean, given };

// Each point's k nearest neighbours, nearest first. Point i is row rows[i] of the matrix.
struct NeighbourTable {
  // Keeps fewer than `wanted` if there are not that many other points. The Gram matrix of a wide x
  // nearly always saves the search.
  NeighbourTable(const Tensor& x, std::vector<std::int32_t> rows_to_search, int wanted,
                 Metric how = Metric::euclidean, std::shared_ptr<const GramMatrix> gram_of_x = {});

  // The neighbours among some of these points only. It searches afresh if the lists are too short.
  NeighbourTable within(std::span<const std::int32_t> some, int wanted) const;

  int count() const { return static_cast<int>(rows.size()); }
  std::span<const double> distances_of(Index point) const {
    return std::span(distances).subspan(point * k, k);
  }
  std::span<const std::int32_t> neighbours_of(Index point) const {
    return std::span(neighbours).subspan(point * k, k);
  }
  // The median of the distances to this neighbour; the nearest is number 1.
  double median_distance(int neighbour) const;

  Tensor matrix;
  Metric metric;
  std::shared_ptr<const GramMatrix> gram;  // may be null
  std::vector<std::int32_t> rows;
  int k = 0;
  std::vector<double> distances;
  std::vector<std::int32_t> neighbours;
  double rounding = 0;  // how far apart rounding may have put two equal distances
};

// Of an odd count the middle one, and of an even count the greater of the two. NaN of none.
double median(std::vector<double> values);

}  // namespace slender
