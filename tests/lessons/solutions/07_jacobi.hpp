#pragma once

#include <cmath>

namespace slender::lessons {

// The angle t, within 45 degrees of zero, for which x cos t - y sin t and x sin t + y cos t are
// orthogonal, from the three dot products of x and y.
inline double jacobi_angle(double xx, double yy, double xy) {
  return xy == 0 ? 0 : std::atan(2 * xy / (yy - xx)) / 2;
}

}  // namespace slender::lessons
