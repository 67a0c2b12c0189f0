// A layer or a whole network: named tensors, named children, and a mode.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/nn/mode.hpp"
#include "engine/random.hpp"

namespace slender {

// How a layer's weights are drawn. A weight's fan-in is how many weights feed one output, and its
// fan-out how many one input feeds.
enum class WeightScheme {
  pytorch,  // PyTorch's default: uniform within 1 / sqrt(fan-in) of zero
  he,       // He et al. (2015): normal, with variance 2 / fan-out
};

// What layers are built from. A seed gives the same weights and masks on every device.
struct Init {
  Init(const Device& target, std::uint64_t seed, WeightScheme weight_scheme = WeightScheme::pytorch)
      : device(target),
        weights(seed, Purpose::weights),
        noise(target, seed),
        scheme(weight_scheme) {}

  // By the scheme, for a shape that runs from the outputs to the inputs.
  Tensor layer_weights(const Shape& shape);
  // Within 1 / sqrt(fan_in) of zero, as biases are under either scheme.
  Tensor uniform(const Shape& shape, Index fan_in);
  Tensor normal(const Shape& shape, double deviation);

  Device device;
  HostRandom weights;
  DeviceRandom noise;
  WeightScheme scheme;
  bool draws = true;  // if not, the values are left unset, for weights that are about to be loaded
  // The mode that was last given to any layer made from this.
  std::shared_ptr<Mode> latest_mode = std::make_shared<Mode>(Mode::train);
};

enum class Bias { with, without };

struct NamedTensor {
  std::string name;
  Tensor tensor;
  // Of a weight whose inputs are pixels: their channels, which we keep innermost and PyTorch
  // outermost.
  int channels = 1;
};

class Module {
 public:
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  // A module starts in train mode. Setting a mode sets its children's too.
  Mode mode() const { return mode_; }
  void set_mode(Mode mode);
  void train() { set_mode(Mode::train); }
  void eval() { set_mode(Mode::eval); }

  // This module and all below it, parents before their children.
  std::vector<Module*> modules();

  // Parameters and buffers, children's included, under dotted names such as "head.weight".
  std::vector<NamedTensor> state() const;

  // Each once, and without those that are frozen; state() still has them.
  std::vector<Tensor> parameters() const;

 protected:
  // For a layer, so that one which was left out of its network can tell.
  explicit Module(const Init& init) : latest_mode_(init.latest_mode) {}
  // Throws if eval() has reached other layers of that Init, and this one has no parent to pass it
  // on.
  void require_to_be_reached_by_eval(const char* layer) const;

  Tensor add_parameter(std::string name, Tensor tensor, int channels = 1);

  // State that is not learnt by gradient.
  Tensor add_buffer(std::string name, const Tensor& tensor) {
    tensors_.push_back({std::move(name), tensor});
    return tensor;
  }

  // Every layer of a network must be made by this. One that is held as a plain member would be
  // neither trained nor put in eval mode, so using it is an error.
  template <class Child, class... Args>
  Child& add_module(std::string name, Args&&... args) {
    children_.emplace_back(std::move(name), std::make_unique<Child>(std::forward<Args>(args)...));
    children_.back().second->is_managed_ = true;
    return static_cast<Child&>(*children_.back().second);
  }

 private:
  Mode mode_ = Mode::train;
  bool is_managed_ = false;  // it has a parent, or has been given a mode
  std::shared_ptr<Mode> latest_mode_;
  std::vector<NamedTensor> tensors_;
  std::vector<std::pair<std::string, std::unique_ptr<Module>>> children_;
};

}  // namespace slender
