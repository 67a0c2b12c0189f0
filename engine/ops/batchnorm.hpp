#pragma once

#include <optional>

#include "engine/random.hpp"
#include "kernels/batchnorm/moments.hpp"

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
  bool pool = false;  // 2x2 max pooling of images, before any dropout
};

// A tensor with the moments of its channels, if the op that made it found them on the way.
struct Summarised {
  Summarised(Tensor plain) : values(std::move(plain)) {}  // NOLINT(google-explicit-constructor)

  // Batch norm uses up the moments, so there must be no second copy of them.
  Summarised(Summarised&&) = default;

  Tensor values;
  kernels::OwnedMoments moments;
};

// Normalises each channel, the last axis of x, as PyTorch does with its default momentum and
// epsilon. Dropout needs `random`, and masks as dropout() would.
Tensor batchnorm(Summarised input, const BatchNormState& state, Mode mode,
                 const Activation& then = {}, const std::optional<DeviceRandom>& random = {});

}  // namespace slender
