// Pooling of images [batch, height, width, channels], as PyTorch defines it.
#pragma once

#include "engine/tensor.hpp"

namespace slender {

// Of equal values in a window, the first gets the gradient.
Tensor max_pool(const Tensor& x, int kernel, int stride, int padding = 0);
inline Tensor max_pool(const Tensor& x, int kernel) { return max_pool(x, kernel, kernel); }

// Means over a grid of height x width windows that together cover the image.
Tensor adaptive_average_pool(const Tensor& x, int height, int width);

// [batch, channels]
Tensor global_average_pool(const Tensor& x);

}  // namespace slender
