// A seeded choice of training, validation and test samples, and the scaling that goes with it.
#pragma once

#include <optional>
#include <vector>

#include "data/dataset.hpp"

namespace slender {

// Sizes left open take the data set's defaults, or what there is if that is less.
struct SplitRequest {
  std::optional<int> train{};
  std::optional<int> validation{};
  std::optional<int> test{};
  std::optional<int> at_most{};  // lowers the defaults
};

struct Split {
  std::vector<std::int32_t> train;       // rows of Dataset::train
  std::vector<std::int32_t> validation;  // other rows of Dataset::train
  std::vector<std::int32_t> test;        // rows of Dataset::test

  // For each value of a sample, from the training rows: per channel for images, per column for
  // tables. A constant one has scale 0, and so standardises to 0.
  std::vector<float> means;
  std::vector<float> scales;
};

// `dataset` is on the CPU.
Split make_split(const Dataset& dataset, const SplitRequest& request, std::uint64_t seed);

}  // namespace slender
