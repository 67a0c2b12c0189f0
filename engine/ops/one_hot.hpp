#pragma once

#include "engine/tensor.hpp"

namespace slender {

// [rows, classes] from int32 labels [rows]. A label outside [0, classes) makes its row NaN.
Tensor one_hot(const Tensor& labels, int classes);

}  // namespace slender
