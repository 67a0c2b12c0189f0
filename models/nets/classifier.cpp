#include "models/nets/classifier.hpp"

#include "engine/ops/elementwise.hpp"

namespace slender {

void Classifier::add_top(Init& init, const NetSpec& spec, int inputs, Representation usual,
                         const std::string& suffix) {
  const Representation kind = spec.architecture.representation.value_or(usual);
  const bool normalised = kind == Representation::batchnorm_relu;
  const int width = spec.representation_width();
  linear_ = &add_module<Linear>("fc" + suffix, init, inputs, width,
                                normalised ? Bias::without : Bias::with);
  if (normalised)
    norm_ = &add_module<BatchNorm>("bn" + suffix, init, width, Activation{.relu = true});
  relu_ = kind == Representation::relu;
  head_ = &add_module<Linear>("head", init, width, spec.classes);
}

Tensor Classifier::represent(const Tensor& images) const {
  const Tensor z = (*linear_)(features(images));
  if (norm_ != nullptr) return (*norm_)(z);
  return relu_ ? relu(z) : z;
}

}  // namespace slender
