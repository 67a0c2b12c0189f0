#include "engine/optim/sgd.hpp"

#include "kernels/sgd/sgd.hpp"

namespace slender {

void Sgd::update(const Tensor& values, const Tensor& gradients, const Tensor& learning_rate) {
  values.device().run(kernels::Sgd{.parameters = values.data(),
                                   .gradients = gradients.data(),
                                   .velocities = velocities_.data(),
                                   .count = values.count(),
                                   .learning_rate = learning_rate.data(),
                                   .momentum = options_.momentum,
                                   .weight_decay = options_.weight_decay});
}

}  // namespace slender
