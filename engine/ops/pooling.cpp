#include "engine/ops/pooling.hpp"

#include "engine/autograd.hpp"
#include "engine/ops/reshape.hpp"
#include "kernels/pooling/pooling.hpp"

namespace slender {
namespace {

const Shape& image_shape(const char* op, const Shape& shape) {
  require(shape.rank() == 4, "{}: shape {} is not a batch of images", op, shape);
  require(shape.count() <= kMaxImageValues, "{}: images {} are too large; use smaller batches", op,
          shape);
  return shape;
}

Tensor pool(const char* op, const Tensor& x, const kernels::PoolAxis& down,
            const kernels::PoolAxis& across) {
  const Device& device = x.device();
  const kernels::PoolShape shape{x.shape()[0], down, across, x.shape()[3]};
  const Tensor y = Tensor::empty(
      device, image_shape(op, {shape.batch, down.windows, across.windows, shape.channels}));
  const auto winners =
      down.kernel > 0 ? device.backend().allocate<std::int32_t>(y.count()) : nullptr;
  device.run(kernels::Pooling{shape, x.data(), y.data(), winners.get()});

  return record(op, y, {x}, [=, x_shape = x.shape()](const Tensor& dy) {
    const Tensor dx = Tensor::empty(device, x_shape);
    device.run(kernels::PoolingBackward{shape, dy.data(), winners.get(), dx.data()});
    return Gradients{dx};
  });
}

}  // namespace

Tensor max_pool(const Tensor& x, int kernel, int stride, int padding) {
  const Shape& shape = image_shape("max_pool", x.shape());
  require(kernel > 0 && stride > 0 && padding >= 0 && padding <= kernel / 2 &&
              kernel - 2 * padding <= std::min(shape[1], shape[2]),
          "max_pool: kernel {}, stride {} and padding {} for images {}", kernel, stride, padding,
          shape);
  const auto axis = [=](int size) {
    return kernels::PoolAxis{size, (size + 2 * padding - kernel) / stride + 1, kernel, stride,
                             padding};
  };
  return pool("max_pool", x, axis(shape[1]), axis(shape[2]));
}

Tensor adaptive_average_pool(const Tensor& x, int height, int width) {
  const Shape& shape = image_shape("adaptive_average_pool", x.shape());
  return pool("adaptive_average_pool", x, {shape[1], height}, {shape[2], width});
}

Tensor global_average_pool(const Tensor& x) { return flatten(adaptive_average_pool(x, 1, 1)); }

}  // namespace slender
