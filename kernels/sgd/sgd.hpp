// One update of a flat buffer by SGD with momentum, as PyTorch computes it.
#pragma once

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

struct Sgd {
  SLENDER_HOST_DEVICE void update(float rate, float gradient, float& parameter,
                                  float& velocity) const {
    velocity = momentum * velocity + (gradient + weight_decay * parameter);
    parameter -= rate * velocity;
  }

  float* parameters;
  const float* gradients;
  float* velocities;
  Index count;  // a multiple of four
  const float* learning_rate;
  float momentum;
  float weight_decay;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
