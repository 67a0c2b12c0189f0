#include "models/nets/mlp.hpp"

#include "engine/ops/reshape.hpp"

namespace slender {

Mlp::Mlp(Init& init, const NetSpec& spec) {
  auto width = static_cast<int>(spec.input.count());
  for (const int outputs :
       spec.hidden_or(spec.large() ? std::vector{512, 256, 128} : std::vector{256, 128})) {
    const std::size_t number = layers_.size() + 1;
    layers_.push_back(
        {add_module<Linear>(fmt::format("fc{}", number), init, width, outputs, Bias::without),
         add_module<BatchNorm>(fmt::format("bn{}", number), init, outputs,
                               Activation{.relu = true, .dropout = spec.dropout})});
    width = outputs;
  }
  add_top(init, spec, width, Representation::batchnorm_relu, std::to_string(layers_.size() + 1));
}

Tensor Mlp::features(const Tensor& images) const {
  Tensor x = flatten(images);
  for (const Layer& layer : layers_) x = layer.norm(layer.linear(x));
  return x;
}

}  // namespace slender
