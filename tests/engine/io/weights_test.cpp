#include "tests/support/temporary_folder.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

struct ConvThenLinear : Module {
  ConvThenLinear(Init& init, int outputs) {
    add_module<Conv2d>("conv", init, 2, 3, 2);
    add_module<Linear>("fc", init, 4 * 3, outputs, Bias::without, 3);
  }
};

TEST_CASE("weights are stored with channels before pixels, and move between devices") {
  const TemporaryFolder folder;
  Init here(test_device(), 0);
  const ConvThenLinear net(here, 5);
  save_weights(net, folder.path / "w", {{"note", "kept"}});
  const SafetensorsFile file(folder.path / "w");
  CHECK(file.metadata.at("note") == "kept");
  const Tensor conv = file.read("conv.weight");
  CHECK(conv.shape() == Shape{3, 2, 2, 2});
  CHECK(conv.download()[8 + 1 * 4 + 2] == net.parameters()[0].download()[8 + 2 * 2 + 1]);
  CHECK(file.read("fc.weight").download()[12 + 2 * 4 + 1] ==
        net.parameters()[2].download()[12 + 1 * 3 + 2]);

  Init there(Device::cpu(1), 1);
  const ConvThenLinear other(there, 5);
  load_weights(other, file);
  for (const int i : {0, 1, 2})
    CHECK(other.parameters()[i].download() == net.parameters()[i].download());
}

TEST_CASE("a missing, extra or misshapen tensor is named") {
  const TemporaryFolder folder;
  Init init(test_device(), 0);
  const auto load_with = [&](const std::map<std::string, Tensor>& tensors) {
    write_safetensors(folder.path / "w", tensors, {});
    load_weights(Linear(init, 3, 2, Bias::without), SafetensorsFile(folder.path / "w"));
  };
  const Tensor fitting = Tensor::full(init.device, {2, 3}, 1);
  CHECK_NOTHROW(load_with({{"weight", fitting}, {"bn.num_batches_tracked", fitting}}));
  CHECK_THROWS_WITH(load_with({{"wait", fitting}}), says("no tensor weight"));
  CHECK_THROWS_WITH(load_with({{"weight", fitting}, {"bias", fitting}}), says("a tensor bias"));
  CHECK_THROWS_WITH(load_with({{"weight", fitting.view({3, 2})}}),
                    says("shape [3, 2], not [2, 3]"));
  CHECK_THROWS_WITH(load_with({{"weight", fitting / 0}}), says("NaN or an infinity"));
}

}  // namespace
}  // namespace slender::test
