#pragma once

#include "engine/tensor.hpp"

namespace slender {

// The same memory under another shape.
Tensor reshape(const Tensor& x, const Shape& shape);

// One row per item of the batch.
Tensor flatten(const Tensor& x);

}  // namespace slender
