#include "tests/support/test.hpp"

namespace slender::test {
namespace {

struct TwoLayers : Module {
  explicit TwoLayers(Init& init)
      : dense(add_module<Linear>("dense", init, 400, 30)),
        norm(add_module<BatchNorm>("norm", init, 30)),
        drop(add_module<Dropout>("drop", init, 0.5F)) {}

  Linear& dense;
  BatchNorm& norm;
  Dropout& drop;
};

TEST_CASE("a module names its state as PyTorch would, and passes its mode down") {
  Init init(test_device(), 0);
  TwoLayers net(init);
  std::string names;
  for (const NamedTensor& entry : net.state()) names += entry.name + " ";
  CHECK(names ==
        "dense.weight dense.bias norm.weight norm.bias norm.running_mean norm.running_var ");
  CHECK(net.parameters().size() == 4);
  CHECK(std::abs(max(abs(net.parameters()[0])).item() - 1 / 20.0) < 1e-4);

  const Tensor ones = Tensor::full(init.device, {64}, 1);
  CHECK(max(net.drop(ones)).item() == 2);
  net.eval();
  CHECK(max(net.drop(ones)).item() == 1);
}

}  // namespace
}  // namespace slender::test
