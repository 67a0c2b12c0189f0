#include <set>

#include "data/part.hpp"
#include "data/synthetic.hpp"
#include "tests/support/noise_images.hpp"
#include "tests/support/plain_batchnorm.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

TEST_CASE("a seed fixes a split whose parts have the sizes asked for and do not overlap") {
  const Dataset data = noise_images(200, 2, 1);
  check_property(30, [&] {
    const SplitRequest request{pick(2, 150), pick(1, 50), pick(1, 200)};
    const int seed = pick(0, 1000);
    const Split split = make_split(data, request, seed);
    std::set<int> rows(split.train.begin(), split.train.end());
    rows.insert(split.validation.begin(), split.validation.end());
    RC_ASSERT(std::ssize(rows) == *request.train + *request.validation);
    RC_ASSERT(std::ssize(std::set(split.test.begin(), split.test.end())) == *request.test);
    RC_ASSERT(make_split(data, request, seed).train == split.train);
  });
  CHECK(make_split(data, {}, 0).train != make_split(data, {}, 1).train);
}

TEST_CASE("each channel is standardised on the training part, and a constant one becomes zero") {
  const Dataset data = noise_images(50, 3, 3);
  auto* pixels = data.train.features.data<std::uint8_t>();
  for (Index i = 2; i < data.train.features.count(); i += 3) pixels[i] = 77;
  const Parts parts(data, make_split(data, {20, 10, 10}, 0), Device::cpu(1));
  const auto found = ChannelStatistics::of(Array::of(parts.train.slice(0, 20).images));
  CHECK(relative_error(found.means, Array::zeros({3}), 1) < 1e-6);
  CHECK(relative_error(found.variances, {{3}, {1, 1, 0}}) < 1e-6);
}

TEST_CASE("the synthetic set has five equal classes in each part") {
  const Dataset data = make_synthetic(3);
  const Parts parts(data, make_split(data, {}, 3), Device::cpu(1));
  CHECK(parts.sample_shape == Shape{100});
  for (const auto& [part, size] :
       {std::pair{parts.train, 5'000}, {parts.validation, 1'000}, {parts.test, 2'000}}) {
    const Tensor counts = sum(one_hot(part.slice(0, 10'000).labels, 5), 0);
    CHECK(counts.download() == std::vector<float>(5, static_cast<float>(size) / 5));
  }
}

TEST_CASE("the synthetic images are bilinear, with pixel centres aligned") {
  const Dataset table = make_synthetic(0);
  const Array row = Array::of(table.test.features);
  const Array image = Array::of(synthetic_as_images(table).test.features);
  CHECK(image.shape == Shape{2'000, 28, 28, 1});
  CHECK(image[783] == row[99]);
  const double across = 2.5 * 10 / 28 - 0.5;
  CHECK(std::abs(image[2] - ((1 - across) * row[0] + across * row[1])) < 1e-6);
}

TEST_CASE("an epoch serves each sample once, in an order of its own") {
  const Dataset data = noise_images(11, 1, 1);
  const ShuffledBatches batches(Parts(data, make_split(data, {}, 0), Device::cpu(1)).train, 10, 0);
  const auto first = batches.next().images.download();
  batches.shuffle(1);
  const auto second = batches.next().images.download();
  CHECK(first != second);
  CHECK(std::ranges::is_permutation(first, second));
}

}  // namespace
}  // namespace slender::test
