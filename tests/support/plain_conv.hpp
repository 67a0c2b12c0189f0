// Convolution and max pooling, straight from their definitions.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/support/array.hpp"

namespace slender::test {

// (image, row, column, channel) of an element.
inline std::array<int, 4> position_of(const Shape& shape, Index at) {
  std::array<int, 4> position{};
  for (int axis = 3; axis >= 0; at /= shape[axis--])
    position[axis] = static_cast<int>(at % shape[axis]);
  return position;
}

// The channels of a pixel, or null outside the image.
inline const double* pixel_of(const Array& images, Index image, int row, int column) {
  const Shape& shape = images.shape;
  if (row < 0 || row >= shape[1] || column < 0 || column >= shape[2]) return nullptr;
  return &images.values[((image * shape[1] + row) * shape[2] + column) * shape[3]];
}

inline Array plain_conv(const Array& x, const Array& weight, int stride, int padding) {
  const auto extent = [&](int axis) {
    return (x.shape[axis] + 2 * padding - weight.shape[axis]) / stride + 1;
  };
  Array y = Array::zeros({x.shape[0], extent(1), extent(2), weight.shape[0]});
  for (Index at = 0; at < y.count(); ++at) {
    const auto [image, row, column, filter] = position_of(y.shape, at);
    double sum = 0;
    for (int r = 0; r < weight.shape[1]; ++r) {
      for (int s = 0; s < weight.shape[2]; ++s) {
        const double* input =
            pixel_of(x, image, row * stride - padding + r, column * stride - padding + s);
        const double* tap = pixel_of(weight, filter, r, s);
        for (int c = 0, channels = input != nullptr ? x.shape[3] : 0; c < channels; ++c)
          sum += input[c] * tap[c];
      }
    }
    y[at] = sum;
  }
  return y;
}

inline Array plain_max_pool(const Array& x, int kernel, int stride, int padding) {
  const auto extent = [&](int axis) { return (x.shape[axis] + 2 * padding - kernel) / stride + 1; };
  Array y = Array::zeros({x.shape[0], extent(1), extent(2), x.shape[3]});
  for (Index at = 0; at < y.count(); ++at) {
    const auto [image, row, column, channel] = position_of(y.shape, at);
    y[at] = -INFINITY;
    for (int tap = 0; tap < kernel * kernel; ++tap) {
      const double* input = pixel_of(x, image, row * stride - padding + tap / kernel,
                                     column * stride - padding + tap % kernel);
      if (input != nullptr) y[at] = std::max(y[at], input[channel]);
    }
  }
  return y;
}

}  // namespace slender::test
