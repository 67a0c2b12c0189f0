// What the rounding of stored values does to distances. It parts rows that were equal, and breaks
// ties, so that a grid of tenths would otherwise measure differently in float32 and in float64.
#pragma once

#include <algorithm>

#include "engine/geometry/neighbours.hpp"

namespace slender {

// Whether a point's two distances are equal, but for `rounding`. A hundredth is never a tie.
inline bool are_tied(double nearer, double farther, double rounding) {
  return farther - nearer <= std::clamp(rounding, 1e-12 * nearer, 1e-2 * nearer);
}

// The share of the points whose two nearest neighbours are tied; 0 if there are not that many.
double tied_share(const NeighbourTable& table);

// Leaves only the first of each set of rows that are equal within their rounding.
// `significant_bits` is 8 for values that were stored as bfloat16 and 11 for float16. With 0 it is
// 24 if float32 holds every value, and otherwise 53.
NeighbourTable without_repeats(NeighbourTable table, int wanted, int significant_bits = 0);

}  // namespace slender
