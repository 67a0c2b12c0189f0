#pragma once

#include "engine/slender.hpp"

namespace slender::lessons {

// ln(1 + e^x), as one node of the graph.
inline Tensor softplus(const Tensor& x) {
  const Tensor y = log(1 + exp(x.detach()));
  return record("softplus", y, {x},
                [x](const Tensor& dy) { return Gradients{dy / (1 + exp(-x))}; });
}

}  // namespace slender::lessons
