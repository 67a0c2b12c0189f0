#pragma once

#include <optional>

#include "engine/random.hpp"

namespace slender {

enum class Mode {
  train,
  probe,  // as train, but batch norm's running statistics stay as they are
  eval,
};

// All of shape [channels].
struct BatchNormState {
  Tensor weight;
  Tensor bias;
  Tensor running_mean;
  Tensor running_var;
};

// What follows the normalisation in the same pass.
struct Activation {
  bool relu = false;
  float dropout = 0;  // not in eval mode
};

// Normalises each channel, the last axis of x, as PyTorch does with its default momentum and
// epsilon. Dropout needs `random`, and masks as dropout() would.
Tensor batchnorm(const Tensor& x, const BatchNormState& state, Mode mode,
                 const Activation& then = {}, const std::optional<DeviceRandom>& random = {});

}  // namespace slender
