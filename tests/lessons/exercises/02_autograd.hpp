#pragma once

#include "engine/slender.hpp"

namespace slender::lessons {

// ln(1 + e^x), as one node of the graph.
inline Tensor softplus(const Tensor& x) {
  const Tensor y = log(1 + exp(x.detach()));
  // TODO: this is the backward pass of the identity.
  return record("softplus", y, {x}, [x](const Tensor& dy) { return Gradients{dy}; });
}

}  // namespace slender::lessons
