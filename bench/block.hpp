// Convolution, batch norm, ReLU and 2x2 max pooling together, forward and backward.
#pragma once

#include "bench/harness.hpp"
#include "kernels/conv/conv.hpp"

namespace slender::bench {

// As side x inputs x outputs.
inline std::vector<Shape> paper_blocks() {
  return {{28, 32, 64}, {14, 64, 128}, {32, 64, 128}, {16, 128, 256}};
}

struct BlockProblem {
  BlockProblem(const Context& context, const Shape& layer);

  // Checks an output for inputs[0] against the unfused ops on the CPU, which the tests tie to
  // float64.
  Work verified(const Tensor& output, const std::function<void(int turn)>& launch) const;

  kernels::ConvShape shape;
  std::vector<Tensor> inputs;
  Tensor weight;
  Tensor gammas;
  Tensor betas;
  Tensor dy;
};

}  // namespace slender::bench
