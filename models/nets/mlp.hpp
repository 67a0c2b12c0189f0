// The IDRR paper's MLP. Each layer is linear, batch norm and ReLU; all but the last, which is the
// representation, end in dropout.
#pragma once

#include "engine/nn/batchnorm.hpp"
#include "engine/nn/linear.hpp"
#include "models/nets/classifier.hpp"

namespace slender {

class Mlp final : public Classifier {
 public:
  Mlp(Init& init, const NetSpec& spec);

  Tensor represent(const Tensor& images) const override;
  Tensor classify(const Tensor& z) const override { return (*head_)(z); }

 private:
  struct Layer {
    Linear& linear;
    BatchNorm& norm;
  };

  std::vector<Layer> layers_;
  Linear* head_;
};

}  // namespace slender
