#include "data/split.hpp"

#include <algorithm>
#include <cmath>

#include "engine/random.hpp"

namespace slender {
namespace {

using RowNumbers = std::vector<std::int32_t>;

SplitSizes resolve(const Dataset& dataset, const SplitRequest& request) {
  SplitSizes usual = dataset.default_sizes;
  for (int* size : {&usual.train, &usual.validation, &usual.test})
    *size = std::min(*size, request.at_most.value_or(*size));
  const int test = request.test.value_or(std::min(usual.test, dataset.test.count()));
  if (test > dataset.test.count())
    throw InputError("--test-size is {}, but {} has {} test samples", test, dataset.origin,
                     dataset.test.count());

  const int pool = dataset.train.count() - (dataset.one_pool() ? test : 0);
  const auto fair_share = static_cast<int>(Index{pool} * usual.validation /
                                           std::max(usual.train + usual.validation, 1));
  const int validation = request.validation.value_or(std::clamp(fair_share, 1, usual.validation));
  const bool the_rest = dataset.users_own && !request.at_most;
  const int train = request.train.value_or(
      std::max(std::min(pool - validation, the_rest ? pool : usual.train), 2));
  require(train > 0 && validation > 0 && test > 0, "split: a part of no samples");
  if (Index{train} + validation > pool) {
    throw InputError(
        "--train-size {} and --val-size {} need {} samples, but {} has {} besides the test samples",
        train, validation, Index{train} + validation, dataset.origin, pool);
  }
  return {train, validation, test};
}

// Spreads each class evenly along the order, so that any stretch of it has the classes' shares.
void stratify(RowNumbers& order, const Samples& samples, int classes) {
  const auto* labels = samples.labels.data<std::int32_t>();
  std::vector<int> sizes(classes);
  std::vector<double> places(order.size());
  for (const int row : order) places[row] = sizes[labels[row]]++ + 0.5;
  std::ranges::stable_sort(order, {}, [&](int row) { return places[row] / sizes[labels[row]]; });
}

template <class Value>
void fit_scaling(const Samples& samples, Split& split) {
  const Index width = samples.sample_shape().count();
  const int channels = samples.features.shape().back();
  const Value* values = samples.features.data<Value>();

  // Sums are taken about the first sample, so a constant channel has a variance of exactly 0.
  std::vector<double> pivots(width);
  for (Index i = 0; i < width; ++i) pivots[i] = values[split.train.front() * width + i % channels];
  std::vector<double> sums(width);
  std::vector<double> squares(width);
  for (const int row : split.train) {
    for (Index i = 0; i < width; ++i) {
      const double offset = values[row * width + i] - pivots[i];
      sums[i] += offset;
      squares[i] += offset * offset;
    }
  }
  for (Index i = channels; i < width; ++i) {
    sums[i % channels] += sums[i];
    squares[i % channels] += squares[i];
  }
  const double count = static_cast<double>(std::ssize(split.train) * width) / channels;
  for (Index i = 0; i < width; ++i) {
    const double offset = sums[i % channels] / count;
    const double variance = squares[i % channels] / count - offset * offset;
    split.means.push_back(static_cast<float>(pivots[i] + offset));
    split.scales.push_back(variance > 0 ? static_cast<float>(1 / std::sqrt(variance)) : 0);
  }
}

}  // namespace

Split make_split(const Dataset& dataset, const SplitRequest& request, std::uint64_t seed) {
  const SplitSizes sizes = resolve(dataset, request);
  const auto shuffled = [&](const Samples& samples, std::uint32_t turn) {
    RowNumbers order = HostRandom(seed, Purpose::split, turn).permutation(samples.count());
    if (dataset.stratified) stratify(order, samples, dataset.classes);
    return order;
  };
  // From opposite ends, so that changing the training size leaves the other parts as they were.
  RowNumbers pool = shuffled(dataset.train, 0);
  Split split;
  split.test =
      dataset.one_pool() ? RowNumbers(pool.rbegin(), pool.rend()) : shuffled(dataset.test, 1);
  split.test.resize(sizes.test);
  if (dataset.one_pool()) pool.resize(pool.size() - sizes.test);
  split.train.assign(pool.begin(), pool.begin() + sizes.train);
  split.validation.assign(pool.end() - sizes.validation, pool.end());
  // Results then come in the order of the user's file.
  if (dataset.users_own) std::ranges::sort(split.test);
  const bool bytes = dataset.train.features.dtype() == DType::uint8;
  (bytes ? fit_scaling<std::uint8_t> : fit_scaling<float>)(dataset.train, split);
  return split;
}

}  // namespace slender
