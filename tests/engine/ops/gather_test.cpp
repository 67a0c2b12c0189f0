#include "engine/ops/gather.hpp"

#include "tests/support/test.hpp"

namespace slender::test {
namespace {

template <class Sample>
void check_gather(int width) {
  const Device device = test_device();
  constexpr int kSamples = 6;
  std::vector<Sample> samples(Index{kSamples} * width);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = static_cast<Sample>(i * 37 % 251);
  const Array means = Array::normal({width}, 1, 100);
  const Array scales = Array::normal({width}, 2);
  const GatherSource source{
      Tensor::from(device, {kSamples, width}, samples),
      Tensor::from<std::int32_t>(device, {kSamples}, {10, 11, 12, 13, 14, 15}), means.on(device),
      scales.on(device)};
  const std::vector<std::int32_t> order{5, 0, 2, 2, 4, 1};
  const Tensor batches = Tensor::from(device, {2, 3}, order);
  const Counter cursor(device);

  for (const Index line : {0, 1, 0}) {
    const Batch batch = gather_next(source, batches, cursor);
    Array expected = Array::zeros({3, width});
    for (Index i = 0; i < expected.count(); ++i) {
      const Index column = i % width;
      expected[i] =
          (samples[order[line * 3 + i / width] * width + column] - means[column]) * scales[column];
    }
    CHECK(relative_error(batch.images, expected) < 1e-6);
    CHECK(batch.labels.download<std::int32_t>()[2] == 10 + order[line * 3 + 2]);
  }
}

TEST_CASE("gather standardises the chosen rows, and goes round", "[small][launches]") {
  for (const int width : {1, 7, 784, 3'075}) {
    check_gather<std::uint8_t>(width);
    check_gather<float>(width);
  }
}

}  // namespace
}  // namespace slender::test
