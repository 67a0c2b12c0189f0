#include "engine/ops/tally.hpp"

#include "kernels/tally/tally.hpp"

namespace slender {

void Tally::add(const Tensor& loss, const Tensor& logits, const Tensor& labels) const {
  const Device& device = common_device("tally", {ring_, loss, logits, labels});
  const Shape& shape = logits.shape();
  require(loss.count() == 1 && shape.rank() == 2 && labels.shape() == Shape{shape[0]},
          "tally: loss {} and labels {} for logits {}", loss.shape(), labels.shape(), shape);
  device.run(kernels::Tally{.loss = loss.data(),
                            .logits = logits.data(),
                            .labels = labels.data<std::int32_t>(),
                            .rows = shape[0],
                            .classes = shape[1],
                            .ring = ring_.data(),
                            .capacity = ring_.shape()[0],
                            .cursor = cursor_.data()});
}

std::vector<Tally::Entry> Tally::entries() const {
  const std::vector<float> ring = ring_.download();
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < ring.size(); i += 2)
    entries.push_back({ring[i], static_cast<int>(ring[i + 1])});
  return entries;
}

}  // namespace slender
