// Reverse-mode automatic differentiation. An op computes its output and then calls record() with a
// closure that turns the output's gradient into its inputs' gradients.
#pragma once

#include <functional>
#include <vector>

#include "engine/tensor.hpp"

namespace slender {

// One gradient per input, in order. It may be absent where the input requires none.
using Gradients = std::vector<Tensor>;
using Backward = std::function<Gradients(const Tensor& output_gradient)>;

// Whether an op on these inputs will be differentiated.
bool needs_backward(std::initializer_list<Tensor> inputs);

// Returns `output`, linked to its inputs if any requires a gradient. A closure that needs the
// output must capture output.detach(), or the two would keep each other alive.
Tensor record(const char* op, Tensor output, std::initializer_list<Tensor> inputs,
              Backward backward);

// Memory in which a closure must write, and then return, this input's gradient; absent if the input
// requires none. A parameter's first gradient goes straight into the optimiser's flat buffer.
Tensor gradient_for(const Tensor& input);

// While one exists, this thread records nothing.
class NoGrad {
 public:
  NoGrad();
  NoGrad(const NoGrad&) = delete;
  NoGrad& operator=(const NoGrad&) = delete;
  ~NoGrad();

 private:
  bool was_recording_;
};

}  // namespace slender
