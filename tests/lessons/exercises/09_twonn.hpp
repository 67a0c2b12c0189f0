#pragma once

#include <algorithm>
#include <cmath>

#include "engine/geometry/neighbours.hpp"

namespace slender::lessons {

// The dimension from the median of mu = r2 / r1, which outliers cannot move.
inline double twonn_by_median(const NeighbourTable& table) {
  std::vector<double> ratios(table.count());
  for (int point = 0; point < table.count(); ++point)
    ratios[point] = table.distances_of(point)[1] / table.distances_of(point)[0];
  std::ranges::sort(ratios);
  const double median = ratios[ratios.size() / 2];
  // TODO: solve F(median) = 1/2 for d.
  return median;
}

}  // namespace slender::lessons
