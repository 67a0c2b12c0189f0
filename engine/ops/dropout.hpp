#pragma once

#include "engine/random.hpp"

namespace slender {

// Zeroes each element with probability `rate`, and divides the rest by 1 - rate.
Tensor dropout(const Tensor& x, float rate, const DeviceRandom& random);

}  // namespace slender
