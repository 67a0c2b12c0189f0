// The IDRR paper's MLP. Each layer is linear, batch norm and ReLU; all but the last, which is the
// representation, end in dropout.
#pragma once

#include "models/nets/classifier.hpp"

namespace slender {

class Mlp final : public Classifier {
 public:
  Mlp(Init& init, const NetSpec& spec);

 private:
  Tensor features(const Tensor& images) const override;

  struct Layer {
    Linear& linear;
    BatchNorm& norm;
  };

  std::vector<Layer> layers_;
};

}  // namespace slender
