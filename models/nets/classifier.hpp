// The form that IDRR gives every network: an encoder g to a representation z, and a linear head.
#pragma once

#include <algorithm>

#include "engine/nn/module.hpp"

namespace slender {

class Classifier : public Module {
 public:
  struct Output {
    Tensor z;
    Tensor logits;
  };

  Output operator()(const Tensor& images) const {
    const Tensor z = represent(images);
    return {z, classify(z)};
  }

  virtual Tensor represent(const Tensor& images) const = 0;
  virtual Tensor classify(const Tensor& z) const = 0;
};

// What a network must know of its task.
struct NetSpec {
  // Images larger than MNIST's, or in colour, get the paper's wider CIFAR-10 networks.
  bool large() const {
    return input.rank() == 3 && (input[0] > 28 || input[1] > 28 || input[2] > 1);
  }

  int representation_width() const { return std::max(large() ? 128 : 64, 2 * classes); }

  Shape input;  // of one sample
  int classes;
  float dropout = 0;
};

}  // namespace slender
