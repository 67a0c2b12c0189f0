#include <numeric>

#include "tests/support/test.hpp"

namespace slender::test {
namespace {

TEST_CASE("values survive a trip between devices; a view shares them and a clone does not") {
  const std::vector<float> values{1, 2, 3, 4, 5, 6, 7, 8};
  const Tensor x = Tensor::from(Device::cpu(1), {2, 4}, values).to(test_device());
  const Tensor copy = x.clone();
  x.view({3}, 4).fill(0);
  CHECK(x.download() == std::vector<float>{1, 2, 3, 4, 0, 0, 0, 8});
  CHECK(copy.to(Device::cpu(1)).download() == values);
}

TEST_CASE("a large copy is whole, also onto a part of itself", "[cpu]") {
  constexpr int kCount = 300'001;
  std::vector<float> values(kCount + 4);
  std::iota(values.begin(), values.end(), 0);
  const Tensor x = Tensor::from(Device::cpu(3), {kCount + 4}, values);
  CHECK((x.clone().download() == values));
  x.view({kCount}, 4).copy_from(x.view({kCount}));
  values.resize(kCount);
  CHECK((x.view({kCount}, 4).download() == values));
}

TEST_CASE("a borrowed tensor works in its owner's memory, and does not free it") {
  const Tensor owner = Tensor::full(test_device(), {8}, 1);
  Tensor::borrow(owner.device(), owner.data() + 4, {2}).fill(5);
  CHECK(Tensor::empty(owner.device(), {2}).address() != owner.data() + 4);
  CHECK(owner.download() == std::vector<float>{1, 1, 1, 1, 5, 5, 1, 1});
  CHECK_THROWS_WITH(Tensor::borrow(owner.device(), owner.data() + 1, {2}), says("16-byte"));
}

TEST_CASE("an interrupted device throws, and works again afterwards") {
  const Device device = test_device();
  std::atomic<bool> interrupted = true;
  device.backend().interrupted = &interrupted;
  CHECK_THROWS_AS(Tensor::full(device, {}, 1), Interrupted);
  interrupted = false;
  CHECK(Tensor::full(device, {}, 2).item() == 2);
}

TEST_CASE("misuse is named") {
  const Tensor x = Tensor::full(test_device(), {2, 4}, 1);
  CHECK_THROWS_WITH(x.view({5}, 4), says("leaves [2, 4]"));
  CHECK_THROWS_WITH(x.data<std::int32_t>(), says("float32 [2, 4] used as int32"));
  CHECK_THROWS_WITH(x.upload(std::vector<float>(3)), says("3 values for shape [2, 4]"));
  CHECK_THROWS_WITH(reshape(x, {3, 3}), says("cannot become"));
  CHECK_THROWS_WITH(Tensor::empty(x.device(), {2, 0}), says("extent below 1"));
  CHECK_THROWS_WITH(Tensor{}.shape(), says("before it was given a value"));
}

TEST_CASE("the tests' own comparison fails on NaN") {
  const Array nan{{1}, {NAN}};
  CHECK(relative_error(nan, nan) == INFINITY);
  CHECK(relative_error(nan, Array::zeros({1})) == INFINITY);
}

}  // namespace
}  // namespace slender::test
