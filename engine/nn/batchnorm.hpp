#pragma once

#include "engine/nn/module.hpp"
#include "engine/ops/batchnorm.hpp"

namespace slender {

class BatchNorm : public Module {
 public:
  BatchNorm(Init& init, int channels, const Activation& then = {})
      : state_{add_parameter("weight", Tensor::full(init.device, {channels}, 1)),
               add_parameter("bias", Tensor::full(init.device, {channels}, 0)),
               add_buffer("running_mean", Tensor::full(init.device, {channels}, 0)),
               add_buffer("running_var", Tensor::full(init.device, {channels}, 1))},
        then_(then),
        random_(init.noise) {}

  Tensor operator()(Summarised x) const {
    return batchnorm(std::move(x), state_, mode(), then_, random_);
  }

 private:
  BatchNormState state_;
  Activation then_;
  DeviceRandom random_;
};

}  // namespace slender
