#pragma once

#include "engine/nn/module.hpp"

namespace slender {

// The autograd graph below `root`, before backward() frees it, in the language of Graphviz's dot.
// Leaves take their names from `names`, such as a module's state().
std::string to_graphviz(const Tensor& root, const std::vector<NamedTensor>& names = {});

}  // namespace slender
