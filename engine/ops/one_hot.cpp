#include "engine/ops/one_hot.hpp"

#include "kernels/one_hot/one_hot.hpp"

namespace slender {

Tensor one_hot(const Tensor& labels, int classes) {
  require(labels.shape().rank() == 1, "one_hot: labels {} are not a list", labels.shape());
  Tensor out = Tensor::empty(labels.device(), {labels.shape()[0], classes});
  out.device().run(
      kernels::OneHot{labels.data<std::int32_t>(), out.data(), labels.count(), classes});
  return out;
}

}  // namespace slender
