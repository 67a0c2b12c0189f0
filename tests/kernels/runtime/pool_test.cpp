#include "tests/support/test.hpp"

namespace slender::test {
namespace {

TEST_CASE("a loop that repeats its shapes allocates only in its first turn") {
  const Device device = test_device();
  const Tensor x = Array::normal({16, 8}, 1).on(device).require_grad();
  const auto turn = [&] {
    sum(tanh(linear(x, x))).backward();
    x.clear_grad();
    return device.backend().pool->misses();
  };
  const Index after_first = turn();
  CHECK(turn() == after_first);
}

TEST_CASE("idle blocks are given back before memory is reported as exhausted") {
  int held = 0;
  char block = 0;
  const auto pool = std::make_shared<Pool>(Pool::Source{
      [&](std::size_t /*bytes*/) -> void* { return held == 0 ? (++held, &block) : nullptr; },
      [&](void* /*block*/) { --held; }});
  pool->allocate(1);
  const Memory kept = pool->allocate(2);
  CHECK_THROWS_WITH(pool->allocate(3), says("out of memory: could not allocate 3 bytes"));
}

TEST_CASE("CPU kernels treat denormals as zero, and leave the caller's arithmetic alone") {
  const volatile float tiny = 1e-30F;
  CHECK((Tensor::full(Device::cpu(1), {}, tiny) * 1e-10F).item() == 0);
  CHECK(tiny * 1e-10F > 0);
}

}  // namespace
}  // namespace slender::test
