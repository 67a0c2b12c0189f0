// The form that IDRR gives every network: an encoder g to a representation z, and a linear head.
#pragma once

#include <algorithm>

#include "engine/nn/batchnorm.hpp"
#include "engine/nn/linear.hpp"

namespace slender {

// What follows the representation's linear layer.
enum class Representation { linear, relu, batchnorm_relu };
constexpr Representation kRepresentations[] = {Representation::linear, Representation::relu,
                                               Representation::batchnorm_relu};

constexpr const char* name_of(Representation kind) {
  constexpr const char* kNames[] = {"linear", "relu", "batchnorm-relu"};
  return kNames[static_cast<int>(kind)];
}

// Departures from the paper's networks.
struct Architecture {
  std::vector<int> hidden{};  // the MLP's widths, or the CNN's channels
  std::optional<int> representation_width{};
  std::optional<Representation> representation{};
};

// What a network must know of its task.
struct NetSpec {
  // Images larger than MNIST's, or in colour, get the paper's wider CIFAR-10 networks.
  bool large() const {
    return input.rank() == 3 && (input[0] > 28 || input[1] > 28 || input[2] > 1);
  }
  int representation_width() const {
    return architecture.representation_width.value_or(std::max(large() ? 128 : 64, 2 * classes));
  }
  std::vector<int> hidden_or(std::vector<int> usual) const {
    return architecture.hidden.empty() ? std::move(usual) : architecture.hidden;
  }

  Shape input;  // of one sample
  int classes;
  float dropout = 0;
  Architecture architecture{};
};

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

  Tensor represent(const Tensor& images) const;
  Tensor classify(const Tensor& z) const { return (*head_)(z); }

 protected:
  // The layers before the representation's.
  virtual Tensor features(const Tensor& images) const = 0;
  // Call it last: adds the representation's layers, as fc<suffix> and bn<suffix>, and the head.
  void add_top(Init& init, const NetSpec& spec, int inputs, Representation usual,
               const std::string& suffix);

 private:
  Linear* linear_ = nullptr;
  BatchNorm* norm_ = nullptr;
  bool relu_ = false;
  Linear* head_ = nullptr;
};

}  // namespace slender
