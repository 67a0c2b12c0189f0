#include "data/part.hpp"

#include <algorithm>
#include <numeric>

#include "engine/random.hpp"

namespace slender {

Part Part::of(const Rows& rows, const std::vector<float>& means, const std::vector<float>& scales,
              const Device& device) {
  const Shape sample(rows.features.shape().begin() + 1, rows.features.shape().end());
  const auto for_each_value = [&](const std::vector<float>& per_channel) {
    require(std::ssize(per_channel) == sample.back(), "part: {} scalings for samples of {}",
            per_channel.size(), sample);
    std::vector<float> values(sample.count());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = per_channel[i % per_channel.size()];
    return Tensor::from(device, sample, values);
  };
  const Tensor labels =
      Tensor::from(device, {rows.count()},
                   rows.labels.empty() ? std::vector<std::int32_t>(rows.count(), -1) : rows.labels);
  Part part{
      {rows.features.shared_with(device), labels, for_each_value(means), for_each_value(scales)},
      std::vector<std::int32_t>(rows.count())};
  std::iota(part.rows.begin(), part.rows.end(), 0);
  return part;
}

Batch Part::slice(int first, int size) const {
  size = std::min(size, count() - first);
  const auto start = rows.begin() + first;
  return gather(source, Tensor::from<std::int32_t>(device(), {size}, {start, start + size}));
}

Parts::Parts(const Dataset& dataset, const Split& split, const Device& device)
    : sample_shape(dataset.train.sample_shape()),
      classes(dataset.classes),
      least_epoch_steps(dataset.users_own ? 40 : 1) {
  const Dataset::Resident resident = dataset.on(device);
  const Tensor means = Tensor::from(device, sample_shape, split.means);
  const Tensor scales = Tensor::from(device, sample_shape, split.scales);
  const auto source = [&](const Samples& samples) {
    return GatherSource{samples.features, samples.labels, means, scales};
  };
  train = {source(resident.train), split.train};
  validation = {source(resident.train), split.validation};
  test = {source(resident.test), split.test};
}

ShuffledBatches::ShuffledBatches(Part part, int batch_size, std::uint64_t seed, int least_steps)
    : part_(std::move(part)), seed_(seed), cursor_(part_.device()) {
  const int size = std::min(batch_size, part_.count());
  order_ = Tensor::empty(part_.device(), {round_up(least_steps, part_.count() / size), size},
                         DType::int32);
  shuffle(0);
}

void ShuffledBatches::shuffle(int epoch) const {
  HostRandom random(seed_, Purpose::shuffle, epoch);
  std::vector<std::int32_t> order;
  while (std::ssize(order) < order_.count()) {
    const std::vector<std::int32_t> pass = random.permutation(part_.count());
    for (int i = 0; i < part_.count() / batch_size() * batch_size(); ++i)
      order.push_back(part_.rows[pass[i]]);
  }
  order_.upload(order);
}

}  // namespace slender
