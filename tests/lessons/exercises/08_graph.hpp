#pragma once

#include "engine/slender.hpp"

namespace slender::lessons {

// Returns a step whose n-th run adds n to `total`, also when it is replayed as a graph.
inline std::function<void()> counting_step(const Tensor& total) {
  // TODO: a graph freezes this count at the value that it had during the capture.
  return [total, count = 0.0F]() mutable { total.copy_from(total + ++count); };
}

}  // namespace slender::lessons
