// A network as a list of steps, so that its layers can be read one after another.
#pragma once

#include <functional>

#include "engine/nn/module.hpp"

namespace slender {

class Network : public Module {
 public:
  struct Step {
    std::function<Tensor(const Tensor&)> forward;
    int layers;              // convolutions and linear layers, not counting shortcuts
    std::string checkpoint;  // the name of its output, if a profile measures that
  };

  // Steps [first, end).
  Tensor run(Tensor x, std::size_t first, std::size_t end) const {
    for (std::size_t step = first; step < end; ++step) x = steps_[step].forward(x);
    return x;
  }
  Tensor run(const Tensor& x) const { return run(x, 0, steps_.size()); }

  const std::vector<Step>& steps() const { return steps_; }

 protected:
  void add_step(int layers, std::string checkpoint, std::function<Tensor(const Tensor&)> forward) {
    steps_.push_back({std::move(forward), layers, std::move(checkpoint)});
  }

 private:
  std::vector<Step> steps_;
};

}  // namespace slender
