// 2-D convolution (cross-correlation, as in every framework) and its two gradients.
//   x        batch x height x width x in_channels
//   weights  out_channels x kernel_height x kernel_width x in_channels
//   y        batch x out_height x out_width x out_channels
// One output pixel is the product of the weights with a patch of x, which is laid out like one
// filter.
#pragma once

#include "kernels/batchnorm/moments.hpp"

namespace slender::kernels {

struct ConvShape {
  SLENDER_HOST_DEVICE int out_height() const {
    return (height + 2 * padding - kernel_height) / stride + 1;
  }
  SLENDER_HOST_DEVICE int out_width() const {
    return (width + 2 * padding - kernel_width) / stride + 1;
  }
  SLENDER_HOST_DEVICE int out_pixels() const { return batch * out_height() * out_width(); }
  SLENDER_HOST_DEVICE int patch_size() const { return kernel_height * kernel_width * in_channels; }

  int batch;
  int height;
  int width;
  int in_channels;
  int out_channels;
  int kernel_height;
  int kernel_width;
  int stride;
  int padding;
};

// Lets tests and benchmarks overrule a back end's choice of algorithm.
struct ConvPlan {
  enum class Route {
    automatic,
    gemm,     // fits every shape
    special,  // a direct kernel or Winograd where one fits, else gemm
  };
  static constexpr int kTiles = 3;

  Route route = Route::automatic;
  int tile = -1;  // which of CUDA's kTiles tile shapes; negative leaves the choice
};

struct Conv {
  ConvShape shape;
  const float* x;
  const float* weights;
  const float* bias;  // may be null
  float* y;
  // Receives the moments of y's channels, which saves a batch norm a pass over y. May be null.
  OwnedMoments* moments = nullptr;
  ConvPlan plan{};

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

struct ConvInputGradient {
  ConvShape shape;
  const float* dy;
  const float* weights;
  float* dx;
  ConvPlan plan{};

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

struct ConvWeightGradient {
  ConvShape shape;
  const float* x;
  const float* dy;
  float* dweights;
  ConvPlan plan{};

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
