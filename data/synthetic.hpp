#pragma once

#include "data/dataset.hpp"

namespace slender {

// Five equal classes on a curved 8-dimensional manifold in R^100, with noise; the seed draws the
// manifold too. docs/protocol.md gives the formula.
Dataset make_synthetic(std::uint64_t seed);

// For the CNN: each row laid out 10x10, and resized bilinearly to 28x28.
Dataset synthetic_as_images(Dataset table);

}  // namespace slender
