#include "data/part.hpp"

#include <algorithm>

#include "engine/random.hpp"

namespace slender {

Batch Part::slice(int first, int size) const {
  size = std::min(size, count() - first);
  const auto start = rows.begin() + first;
  return gather(source, Tensor::from<std::int32_t>(device(), {size}, {start, start + size}));
}

Parts::Parts(const Dataset& dataset, const Split& split, const Device& device)
    : sample_shape(dataset.train.sample_shape()), classes(dataset.classes) {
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

ShuffledBatches::ShuffledBatches(Part part, int batch_size, std::uint64_t seed)
    : part_(std::move(part)), seed_(seed), cursor_(part_.device()) {
  const int size = std::min(batch_size, part_.count());
  order_ = Tensor::empty(part_.device(), {part_.count() / size, size}, DType::int32);
  shuffle(0);
}

void ShuffledBatches::shuffle(int epoch) const {
  auto order = HostRandom(seed_, Purpose::shuffle, epoch).permutation(part_.count());
  order.resize(order_.count());
  for (std::int32_t& entry : order) entry = part_.rows[entry];
  order_.upload(order);
}

}  // namespace slender
