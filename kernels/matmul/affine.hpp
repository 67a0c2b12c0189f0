// A linear layer with a bias, and its three gradients:
//   y (rows x outputs) = x (rows x inputs) weights^T (inputs x outputs) + bias
#pragma once

#include "kernels/elementwise/elementwise.hpp"
#include "kernels/matmul/matmul.hpp"
#include "kernels/reduce/reduce.hpp"

namespace slender::kernels {

struct AffineShape {
  int rows;
  int inputs;
  int outputs;
};

struct Affine {
  // By the general kernels, on either back end.
  void run_in_parts(auto& backend) const {
    const auto [rows, inputs, outputs] = shape;
    Matmul{x, weights, y, rows, outputs, inputs, false, true}.run(backend);
    if (bias == nullptr) return;
    const Axis along_a_row{outputs, 1, 1};
    const Axis down_the_rows{rows, outputs, 0};
    const Index count = Index{rows} * outputs;
    Elementwise{{Function::add}, y, bias, y, count, {along_a_row, down_the_rows}}.run(backend);
  }

  AffineShape shape;
  const float* x;
  const float* weights;
  const float* bias;  // may be null on the CPU
  float* y;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

struct AffineBackward {
  void run_in_parts(auto& backend) const {
    const auto [rows, inputs, outputs] = shape;
    if (dx != nullptr) Matmul{dy, weights, dx, rows, inputs, outputs}.run(backend);
    if (earlier_dx != nullptr) {
      const Index count = Index{rows} * inputs;
      Elementwise{{Function::add}, dx, earlier_dx, dx, count, {{count, 1, 1}}}.run(backend);
    }
    if (dweights != nullptr) Matmul{dy, x, dweights, outputs, inputs, rows, true}.run(backend);
    if (dbias != nullptr) Reduce{Reduce::Kind::sum, dy, dbias, 1, rows, outputs}.run(backend);
  }

  AffineShape shape;
  const float* x;
  const float* weights;
  const float* dy;
  const float* earlier_dx;  // what other users of x have sent back, to add to dx; may be null
  // Each is null if it is not wanted.
  float* dx;
  float* dweights;
  float* dbias;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
