#include "engine/ops/reshape.hpp"

#include "engine/autograd.hpp"

namespace slender {

Tensor reshape(const Tensor& x, const Shape& shape) {
  if (shape == x.shape()) return x;
  require(shape.count() == x.count(), "reshape: {} cannot become {}", x.shape(), shape);
  return record("reshape", x.view(shape), {x},
                [before = x.shape()](const Tensor& dy) { return Gradients{dy.view(before)}; });
}

Tensor flatten(const Tensor& x) {
  require(x.shape().rank() > 0, "flatten: a scalar has no batch axis");
  return reshape(x, {x.shape()[0], static_cast<int>(x.count() / x.shape()[0])});
}

}  // namespace slender
