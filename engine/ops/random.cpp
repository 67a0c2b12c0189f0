#include "engine/ops/random.hpp"

#include "kernels/random/random.hpp"

namespace slender {

Tensor random_normal(const Shape& shape, const DeviceRandom& random) {
  Tensor values = Tensor::empty(random.position().device(), shape);
  values.device().run(kernels::RandomNormal{values.data(), values.count(), random.source()});
  return values;
}

}  // namespace slender
