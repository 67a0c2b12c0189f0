#include "tests/support/dropout_mask.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

TEST_CASE("dropout", "[small][launches]") {
  for (const Shape& shape : {Shape{2}, Shape{7, 9}, Shape{101, 131}}) {
    check_op(
        {{Array::normal(shape, 1)},
         [](const Tensors& in) { return dropout(in[0], 0.25F, DeviceRandom(in[0].device(), 5)); },
         [](const Arrays& in) { return dropped(in[0], 0.25, 5); }});
  }
}

TEST_CASE("each call drops its share, and other elements than the last") {
  const Device device = test_device();
  const DeviceRandom random(device, 5);
  const Tensor ones = Tensor::full(device, {40'000}, 1);
  const Tensor first = dropout(ones, 0.3F, random);
  const Tensor second = dropout(ones, 0.3F, random);
  CHECK(std::abs(mean(first).item() - 1) < 0.015);
  CHECK(std::abs(mean(first * second).item() - 1) < 0.025);  // 1.43 if they were the same
  CHECK(relative_error(second, dropped(Array::of(ones), 0.3F, 5, 1)) < 1e-6);
  CHECK_THROWS_WITH(dropout(ones, 1, random), says("outside [0, 1)"));
}

}  // namespace
}  // namespace slender::test
