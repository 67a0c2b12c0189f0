#include "models/papers/ansuini/fine_tune.hpp"

#include "tests/support/temporary_folder.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

// Laid out like the real ones, with linear layers for the convolutions.
struct TinyPretrained final : ImagenetNet {
  explicit TinyPretrained(Init init) {
    add_step(1, "first", std::cref(add_module<Linear>("first", init, 4, 8)));
    auto& last = add_module<Linear>("last", init, 8, 8);
    last_conv_step = steps().size();
    last_conv_parameters = last.parameters();
    add_step(1, "last", std::cref(last));
    auto& drop = add_module<Dropout>("dropout", init, 0.5F);
    dropout = &drop;
    noise = init.noise;
    add_step(0, "", std::ref(drop));
    add_head(init, "head", 8, 5);
    eval();
    for (const Tensor& parameter : parameters()) parameter.freeze();
  }

  std::map<std::string, std::vector<float>> weights() const {
    std::map<std::string, std::vector<float>> all;
    for (const NamedTensor& entry : state()) all[entry.name] = entry.tensor.download();
    return all;
  }
};

TEST_CASE("fine-tuning learns only the tail, and goes on from a checkpoint with the same bits") {
  const Device cpu = Device::cpu(1);
  Init init(cpu, 1);
  Part images;
  std::vector<std::int32_t> labels;
  for (int row = 0; row < 48; ++row) {
    images.rows.push_back(row);
    labels.push_back(row % 2);
  }
  images.source = {init.uniform({48, 4}, 1), Tensor::from(cpu, {48}, labels),
                   Tensor::full(cpu, {4}, 0), Tensor::full(cpu, {4}, 1)};
  const TemporaryFolder folder;
  int epochs = 0;
  const auto stop_at_third = [&] {
    if (++epochs == 3) throw std::runtime_error("stopped");
  };
  const JobSite site{cpu, folder.path / "checkpoint", stop_at_third, std::chrono::seconds(0)};

  TinyPretrained stopped({cpu, 0});
  const auto before = stopped.weights();
  CHECK_THROWS_WITH(fine_tune(stopped, images, 2, 5, site), "stopped");
  TinyPretrained resumed({cpu, 0});
  fine_tune(resumed, images, 2, 5, site);
  CHECK(epochs < 3 + 5);

  TinyPretrained whole({cpu, 0});
  fine_tune(whole, images, 2, 5, {cpu, folder.path / "another", [] {}});
  CHECK(resumed.weights() == whole.weights());
  CHECK(whole.weights()["first.weight"] == before.at("first.weight"));
  CHECK(whole.weights()["last.weight"] != before.at("last.weight"));

  // Without training, the tail is only drawn afresh, within PyTorch's bound for eight inputs.
  TinyPretrained drawn({cpu, 0});
  fine_tune(drawn, images, 2, 0, {cpu, folder.path / "a third", [] {}});
  const std::vector<float> fresh = drawn.weights()["last.weight"];
  CHECK(fresh != before.at("last.weight"));
  CHECK(std::ranges::max(fresh) <= 1 / std::sqrt(8.0F));
  CHECK(std::ranges::max(fresh) > 0.8F / std::sqrt(8.0F));
}

}  // namespace
}  // namespace slender::test
