#pragma once

#include "engine/slender.hpp"

namespace slender::lessons {

// Returns a step whose n-th run adds n to `total`, also when it is replayed as a graph.
inline std::function<void()> counting_step(const Tensor& total) {
  return [total, count = Tensor::full(total.device(), {}, 0)] {
    count.copy_from(count + 1);
    total.copy_from(total + count);
  };
}

}  // namespace slender::lessons
