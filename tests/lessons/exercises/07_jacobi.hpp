#pragma once

#include <cmath>

namespace slender::lessons {

// The angle t, within 45 degrees of zero, for which x cos t - y sin t and x sin t + y cos t are
// orthogonal, from the three dot products of x and y.
inline double jacobi_angle(double xx, double yy, double xy) {
  // TODO: this is right only when the columns are nearly orthogonal already.
  return xy / (yy - xx);
}

}  // namespace slender::lessons
