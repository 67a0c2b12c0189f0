#pragma once

#include "engine/slender.hpp"

namespace slender::lessons {

// Image `number` of a batch [count, height, width, 4], as [height, width, 4], without a copy.
inline Tensor image_of(const Tensor& batch, int number) {
  const Shape image(batch.shape().begin() + 1, batch.shape().end());
  return batch.view(image, number * image.count());
}

}  // namespace slender::lessons
