#pragma once

#include "data/dataset.hpp"

namespace slender {

// Five equal classes on a curved 8-dimensional manifold in R^100, with noise; the seed draws the
// manifold too. docs/protocol.md gives the formula.
Dataset make_synthetic(std::uint64_t seed);

}  // namespace slender
