// One training run, from a data set to its test results.
#pragma once

#include <functional>
#include <vector>

#include "models/training/config.hpp"
#include "models/training/evaluate.hpp"

namespace slender {

struct EpochRecord {
  int epoch;  // from 1
  double train_loss;
  double train_accuracy;
  Evaluation validation;
};

struct TrainResult {
  Evaluation test;  // of the best epoch's weights
  RankTarget rank;
  SplitSizes sizes;
  std::vector<EpochRecord> history;
  int best_epoch;
  Index steps;
  double step_ms;  // median
  double seconds;
  bool captured;  // whether the step ran as a CUDA graph
};

// Hears of each finished epoch.
using EpochObserver = std::function<void(const EpochRecord&)>;

// Throws InputError for settings that cannot work, and std::runtime_error if training diverges.
TrainResult train(const TrainConfig& config, const Dataset& dataset, const Device& device,
                  const EpochObserver& observer = {});

}  // namespace slender
