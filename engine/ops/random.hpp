#pragma once

#include "engine/random.hpp"

namespace slender {

// Standard normal values, on the generator's device.
Tensor random_normal(const Shape& shape, const DeviceRandom& random);

}  // namespace slender
