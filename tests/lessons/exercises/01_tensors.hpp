#pragma once

#include "engine/slender.hpp"

namespace slender::lessons {

// Image `number` of a batch [count, height, width, 4], as [height, width, 4], without a copy.
inline Tensor image_of(const Tensor& batch, [[maybe_unused]] int number) {
  const Shape image(batch.shape().begin() + 1, batch.shape().end());
  // TODO: this gives the first image whatever the number, and in memory of its own.
  return batch.view(image).clone();
}

}  // namespace slender::lessons
