// The IDRR paper's two CNNs. Each block is a 3x3 convolution, batch norm and ReLU; the second and
// third end in 2x2 max pooling. Global average pooling, dropout, a linear layer and a ReLU then
// give the representation.
#pragma once

#include "engine/nn/conv.hpp"
#include "engine/nn/dropout.hpp"
#include "models/nets/classifier.hpp"

namespace slender {

class Cnn final : public Classifier {
 public:
  Cnn(Init& init, const NetSpec& spec);

 private:
  Tensor features(const Tensor& images) const override;

  struct Block {
    Conv2d& conv;
    BatchNorm& norm;
  };

  std::vector<Block> blocks_;
  Dropout* dropout_;
};

}  // namespace slender
