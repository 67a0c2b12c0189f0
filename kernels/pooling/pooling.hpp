// Max pooling and adaptive average pooling of NHWC images, and their gradients.
//
// Each is written for one element of its result. The gradients gather from the windows that cover a
// pixel, where scattering would need atomics and so give other bits at each run.
#pragma once

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

// How windows lie along one axis: evenly spaced, or with kernel 0 stretched to cover it as
// PyTorch's adaptive pooling does.
struct PoolAxis {
  struct Range {
    int begin;
    int end;
  };

  SLENDER_HOST_DEVICE Range window(int number) const {
    if (kernel == 0)
      return {static_cast<int>(Index{number} * size / windows),
              static_cast<int>(ceil_div(Index{number + 1} * size, windows))};
    const int begin = number * stride - padding;
    return {begin < 0 ? 0 : begin, begin + kernel < size ? begin + kernel : size};
  }

  SLENDER_HOST_DEVICE Range windows_over(int position) const {
    if (kernel == 0)
      return {static_cast<int>(Index{position} * windows / size),
              static_cast<int>(ceil_div(Index{position + 1} * windows, size))};
    const int padded = position + padding;
    const int end = padded / stride + 1;
    return {padded < kernel ? 0 : (padded - kernel) / stride + 1, end < windows ? end : windows};
  }

  int size;
  int windows;
  int kernel = 0;
  int stride = 0;
  int padding = 0;
};

struct PoolShape {
  int batch;
  PoolAxis down;
  PoolAxis across;
  int channels;
};

// A place in the result, and the rectangle of the operand that decides it.
struct PoolPixel {
  // Calls visit(first element of the operand's pixel, row, column) in reading order.
  template <class Visit>
  SLENDER_HOST_DEVICE void for_each_source(Visit visit) const {
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = columns.begin; x < columns.end; ++x)
        visit((first_source + Index{y} * source_width + x) * channels, y, x);
    }
  }

  // A window of the input, for an output pixel.
  SLENDER_HOST_DEVICE static PoolPixel of_output(const PoolShape& shape, int pixel) {
    const int line = pixel / shape.across.windows;
    return {shape.down.window(line % shape.down.windows),
            shape.across.window(pixel % shape.across.windows),
            line / shape.down.windows * shape.down.size * shape.across.size, shape.across.size,
            shape.channels};
  }

  // The outputs whose windows hold an input pixel.
  SLENDER_HOST_DEVICE static PoolPixel of_input(const PoolShape& shape, int pixel) {
    const int line = pixel / shape.across.size;
    return {shape.down.windows_over(line % shape.down.size),
            shape.across.windows_over(pixel % shape.across.size),
            line / shape.down.size * shape.down.windows * shape.across.windows,
            shape.across.windows, shape.channels};
  }

  SLENDER_HOST_DEVICE float share() const {
    return 1 / static_cast<float>((rows.end - rows.begin) * (columns.end - columns.begin));
  }

  PoolAxis::Range rows;
  PoolAxis::Range columns;
  int first_source;
  int source_width;
  int channels;
};

SLENDER_HOST_DEVICE float window_share(const PoolShape& shape, int y, int x) {
  return PoolPixel{shape.down.window(y), shape.across.window(x), 0, 0, 0}.share();
}

// With `winners`, the maximum; without, the mean.
struct Pooling {
  // The first of equal values wins, and a NaN beats all.
  SLENDER_HOST_DEVICE static bool beats(float value, float best) {
    return value > best || value != value;  // NOLINT(misc-redundant-expression)
  }
  int pixels() const { return shape.batch * shape.down.windows * shape.across.windows; }

  PoolShape shape;
  const float* x;
  float* y;
  std::int32_t* winners;  // like y: the number of the input pixel that each maximum came from

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

struct PoolingBackward {
  int pixels() const { return shape.batch * shape.down.size * shape.across.size; }

  PoolShape shape;
  const float* dy;
  const std::int32_t* winners;
  float* dx;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
