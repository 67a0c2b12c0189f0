// One part of a split, ready to be cut into standardised batches on a run's device.
#pragma once

#include "data/split.hpp"
#include "engine/ops/gather.hpp"

namespace slender {

struct Part {
  // All of `rows`, as (value - mean) * scale with one of each per channel. Without labels they are
  // -1.
  static Part of(const Rows& rows, const std::vector<float>& means,
                 const std::vector<float>& scales, const Device& device);

  int count() const { return static_cast<int>(rows.size()); }
  const Device& device() const { return source.means.device(); }

  // Samples [first, first + size) of the part, or as many of them as there are.
  Batch slice(int first, int size) const;

  GatherSource source;
  std::vector<std::int32_t> rows;
};

struct Parts {
  Parts(const Dataset& dataset, const Split& split, const Device& device);

  Part train;
  Part validation;
  Part test;
  Shape sample_shape;
  int classes;
  int least_epoch_steps;
};

// Serves a part in shuffled batches. The samples that do not fill a last batch sit out that epoch.
class ShuffledBatches {
 public:
  // A part smaller than `batch_size` is one batch. An epoch passes over it until it has
  // `least_steps`.
  ShuffledBatches(Part part, int batch_size, std::uint64_t seed, int least_steps = 1);

  int per_epoch() const { return order_.shape()[0]; }
  int batch_size() const { return order_.shape()[1]; }

  void shuffle(int epoch) const;

  // Fit for a graph: the position is on the device.
  Batch next() const { return gather_next(part_.source, order_, cursor_); }
  const Tensor& position() const { return cursor_.tensor(); }

 private:
  Part part_;
  std::uint64_t seed_;
  Tensor order_;
  Counter cursor_;
};

}  // namespace slender
