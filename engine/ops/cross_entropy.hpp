#pragma once

#include "engine/tensor.hpp"

namespace slender {

// The mean softmax cross-entropy of logits [rows, classes] against int32 labels [rows].
// A label outside [0, classes) makes it NaN.
Tensor cross_entropy(const Tensor& logits, const Tensor& labels);

}  // namespace slender
