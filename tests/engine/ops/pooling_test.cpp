#include "tests/support/plain_batchnorm.hpp"
#include "tests/support/plain_conv.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

TEST_CASE("max pooling, overlapping and padded too", "[small][launches]") {
  check_property(25, [] {
    const int kernel = pick(1, 4);
    const int stride = pick(1, 3);
    const int padding = pick(0, kernel / 2);
    check_op({{Array::normal({pick(1, 3), pick(kernel, 11), pick(kernel, 11), pick(1, 20)}, 1, -1)},
              [=](const Tensors& in) { return max_pool(in[0], kernel, stride, padding); },
              [=](const Arrays& in) { return plain_max_pool(in[0], kernel, stride, padding); }});
  });
}

Array plain_average_pool(const Array& x, int height, int width) {
  Array y = Array::zeros({x.shape[0], height, width, x.shape[3]});
  for (Index at = 0; at < y.count(); ++at) {
    const auto [image, row, column, channel] = position_of(y.shape, at);
    int count = 0;
    for (int r = row * x.shape[1] / height; r * height < (row + 1) * x.shape[1]; ++r) {
      for (int s = column * x.shape[2] / width; s * width < (column + 1) * x.shape[2];
           ++s, ++count) {
        y[at] += pixel_of(x, image, r, s)[channel];
      }
    }
    y[at] /= count;
  }
  return y;
}

TEST_CASE("adaptive average pooling, to fewer pixels or more", "[small]") {
  check_property(25, [] {
    const int height = pick(1, 7);
    const int width = pick(1, 7);
    check_op({{Array::normal({pick(1, 3), pick(1, 11), pick(1, 11), pick(1, 20)}, 1, 1)},
              [=](const Tensors& in) { return adaptive_average_pool(in[0], height, width); },
              [=](const Arrays& in) { return plain_average_pool(in[0], height, width); }});
  });
  CHECK(global_average_pool(Tensor::full(test_device(), {2, 3, 3, 5}, 1)).shape() == Shape{2, 5});
}

Tensor normalised_and_pooled(const Tensors& in, Mode mode) {
  const auto constant = [&](float value) {
    return Tensor::full(in[0].device(), in[1].shape(), value);
  };
  return batchnorm(in[0], {in[1], in[2], constant(0), constant(1)}, mode,
                   {.relu = true, .pool = true});
}

TEST_CASE("batch norm, ReLU and pooling in one pass, with scales of both signs",
          "[small][launches]") {
  for (const Shape& shape :
       {Shape{1, 2, 3, 5}, Shape{3, 7, 5, 19}, Shape{2, 5, 6, 8}, Shape{6, 14, 14, 36}}) {
    for (const Mode mode : {Mode::train, Mode::eval}) {
      const Shape channels{shape[3]};
      const ChannelStatistics running{Array::zeros(channels), Array::normal(channels, 0, 1, 0)};
      check_op({{Array::normal(shape, 1), Array::normal(channels, 2), Array::normal(channels, 3)},
                [=](const Tensors& in) { return normalised_and_pooled(in, mode); },
                [=](const Arrays& in) {
                  const ChannelStatistics used =
                      mode == Mode::train ? ChannelStatistics::of(in[0]) : running;
                  return plain_max_pool(used.normalise(in[0], in[1], in[2], true), 2, 2, 0);
                },
                1e-5,
                1e-4});
    }
  }
}

TEST_CASE("of equal values, as on a flat background, only the first gets the gradient") {
  const Tensor x = Tensor::from<float>(test_device(), {1, 2, 2, 1}, {1, 5, 5, 5}).require_grad();
  const Tensor one = Tensor::full(x.device(), {1}, 1);
  sum(max_pool(x, 2) + normalised_and_pooled({x, one, one}, Mode::eval)).backward();
  CHECK(relative_error(x.grad(), {x.shape(), {0, 2, 0, 0}}) < 1e-5);
}

}  // namespace
}  // namespace slender::test
