#include "models/nets/mlp.hpp"

#include "engine/ops/reshape.hpp"

namespace slender {

Mlp::Mlp(Init& init, const NetSpec& spec) {
  auto width = static_cast<int>(spec.input.count());
  const auto add_layer = [&](int outputs, float dropout) {
    const std::size_t number = layers_.size() + 1;
    layers_.push_back(
        {add_module<Linear>(fmt::format("fc{}", number), init, width, outputs, Bias::without),
         add_module<BatchNorm>(fmt::format("bn{}", number), init, outputs,
                               Activation{.relu = true, .dropout = dropout})});
    width = outputs;
  };
  if (spec.large()) add_layer(512, spec.dropout);
  add_layer(256, spec.dropout);
  add_layer(128, spec.dropout);
  add_layer(spec.representation_width(), 0);
  head_ = &add_module<Linear>("head", init, width, spec.classes);
}

Tensor Mlp::represent(const Tensor& images) const {
  Tensor x = flatten(images);
  for (const Layer& layer : layers_) x = layer.norm(layer.linear(x));
  return x;
}

}  // namespace slender
