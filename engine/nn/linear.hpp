#pragma once

#include "engine/nn/module.hpp"
#include "engine/ops/matmul.hpp"

namespace slender {

class Linear : public Module {
 public:
  Linear(Init& init, int inputs, int outputs, Bias bias = Bias::with)
      : weight_(add_parameter("weight", init.uniform({outputs, inputs}, inputs))),
        bias_(bias == Bias::with ? add_parameter("bias", init.uniform({outputs}, inputs))
                                 : Tensor{}) {}

  Tensor operator()(const Tensor& x) const { return linear(x, weight_, bias_); }

 private:
  Tensor weight_;
  Tensor bias_;
};

}  // namespace slender
