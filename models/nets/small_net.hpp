#pragma once

#include "engine/slender.hpp"
#include "models/nets/network.hpp"

namespace slender {

// Ansuini et al.'s network for MNIST. Convolutions are read before their ReLU, and pools after it.
struct SmallNet final : Network {
  SmallNet(Init& init, const Shape& input, int classes) {
    const auto side = [&](int axis) { return ((input[axis] - 2) / 2 - 2) / 2; };
    if (input.rank() != 3 || side(0) < 1 || side(1) < 1)
      throw InputError("the small net needs images of at least 10 x 10 pixels, not {}", input);
    const auto pool = [](const Tensor& x) { return relu(max_pool(x, 2)); };
    add_step(1, "conv1", std::cref(add_module<Conv2d>("conv1", init, input[2], 32, 3)));
    add_step(0, "pool1", pool);
    add_step(1, "conv2", std::cref(add_module<Conv2d>("conv2", init, 32, 64, 3)));
    add_step(0, "pool2", pool);
    auto& hidden = add_module<Linear>("fc1", init, side(0) * side(1) * 64, 128, Bias::with, 64);
    add_step(1, "hidden", [&hidden](const Tensor& x) { return relu(hidden(flatten(x))); });
    add_step(1, "output", [&head = add_module<Linear>("fc2", init, 128, classes)](const Tensor& x) {
      const Tensor logits = head(x);
      const Tensor shifted = logits - max(logits.detach(), 1);
      return shifted - log(sum(exp(shifted), 1));
    });
  }
};

}  // namespace slender
