#pragma once

#include <cmath>
#include <numbers>

namespace slender {

// Half a cosine wave: `start` at epoch 0 and `end` at epoch `epochs`.
inline float cosine_schedule(double start, double end, int epoch, int epochs) {
  return static_cast<float>(end +
                            (start - end) * (1 + std::cos(std::numbers::pi * epoch / epochs)) / 2);
}

}  // namespace slender
