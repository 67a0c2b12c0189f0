#include "engine/nn/module.hpp"

#include <algorithm>
#include <cmath>

#include "engine/node.hpp"

namespace slender {

namespace {

Tensor drawn(const Init& init, const Shape& shape, const auto& draw) {
  Tensor tensor = Tensor::empty(init.device, shape);
  if (!init.draws) return tensor;
  std::vector<float> values(tensor.count());
  std::ranges::generate(values, draw);
  tensor.upload(values);
  return tensor;
}

}  // namespace

Tensor Init::layer_weights(const Shape& shape) {
  require(shape.rank() > 1 && shape.count() > 0, "init: {} is not the shape of a layer's weights",
          shape);
  const Index fan_in = shape.count() / shape[0];
  const Index fan_out = shape.count() / shape.back();
  if (scheme == WeightScheme::pytorch) return uniform(shape, fan_in);
  return normal(shape, std::sqrt(2.0 / fan_out));
}

Tensor Init::normal(const Shape& shape, double deviation) {
  return drawn(*this, shape, [&] { return static_cast<float>(deviation * weights.normal()); });
}

Tensor Init::uniform(const Shape& shape, Index fan_in) {
  const auto bound = static_cast<float>(1 / std::sqrt(fan_in));
  return drawn(*this, shape, [&] { return bound * (2 * weights.uniform() - 1); });
}

Tensor Module::add_parameter(std::string name, Tensor tensor, int channels) {
  tensor.require_grad().node()->unlisted_parameter = name;
  tensors_.push_back({std::move(name), tensor, channels});
  return tensor;
}

void Module::require_to_be_reached_by_eval(const char* layer) const {
  require(
      is_managed_ || *latest_mode_ != Mode::eval,
      "{}: this layer is in no network, so eval() did not reach it; make it with add_module, or "
      "call train() or eval() on it",
      layer);
}

void Module::set_mode(Mode mode) {
  mode_ = mode;
  is_managed_ = true;
  if (latest_mode_) *latest_mode_ = mode;
  for (const auto& [name, child] : children_) child->set_mode(mode);
}

std::vector<Module*> Module::modules() {
  std::vector<Module*> all{this};
  for (const auto& [name, child] : children_) {
    for (Module* below : child->modules()) all.push_back(below);
  }
  return all;
}

std::vector<NamedTensor> Module::state() const {
  std::vector<NamedTensor> all = tensors_;
  for (const auto& [prefix, child] : children_) {
    for (const auto& [name, tensor, channels] : child->state())
      all.push_back({fmt::format("{}.{}", prefix, name), tensor, channels});
  }
  return all;
}

std::vector<Tensor> Module::parameters() const {
  std::vector<Tensor> learnt;
  for (const NamedTensor& entry : state()) {
    const bool listed = std::ranges::count(learnt, entry.tensor.node(), &Tensor::node) > 0;
    if (entry.tensor.requires_grad() && !listed) learnt.push_back(entry.tensor);
  }
  // Whoever has this list may give an optimiser only a part of it.
  for (const Tensor& parameter : learnt) parameter.node()->unlisted_parameter.clear();
  return learnt;
}

}  // namespace slender
