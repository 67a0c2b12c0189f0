// One training run, from a data set to its test results.
#pragma once

#include <atomic>
#include <chrono>
#include <vector>

#include "models/training/early_stopping.hpp"
#include "models/training/evaluate.hpp"
#include "models/training/learner.hpp"

namespace slender {

struct EpochRecord {
  int epoch;  // from 1
  double train_loss;
  double train_accuracy;
  Evaluation validation;
  double step_ms;  // median
  double seconds;  // since the last epoch's end, or the start
};

struct TrainResult {
  Evaluation test;  // of the best epoch's weights
  RankTarget rank;
  SplitSizes sizes;
  std::vector<EpochRecord> history;
  int best_epoch;
  Index steps;
  double step_ms;  // the median of the epochs' medians
  double seconds;
  bool captured;  // whether the step ran as a CUDA graph
};

// Settings that cannot work throw InputError, and divergence throws std::runtime_error.
class Trainer {
 public:
  Trainer(const TrainConfig& config, const Dataset& dataset, const Device& device);

  bool finished() const;
  // Returns false, in mid-epoch, once `interrupted` is set. The next call goes on from there.
  bool run_epoch(const std::atomic<bool>* interrupted = nullptr);
  // Runs the epochs that are left, restores the best one's weights and tests them.
  TrainResult finish();

  // A checkpoint is these three. To go on from one, overwrite the tensors and call resume().
  std::map<std::string, Tensor> state() const;
  const std::vector<EpochRecord>& history() const { return history_; }
  Index steps() const { return steps_; }
  void resume(std::vector<EpochRecord> history, Index steps);

  const TrainConfig& config() const { return config_; }
  Classifier& net() const { return learner_.net(); }
  const Parts& parts() const { return parts_; }

 private:
  double seconds_since_last_call();

  std::chrono::steady_clock::time_point last_call_ = std::chrono::steady_clock::now();
  TrainConfig config_;
  Parts parts_;
  RankTarget rank_;
  Learner learner_;
  EarlyStopping stopping_;
  std::unique_ptr<Stopwatch> stopwatch_;
  std::vector<EpochRecord> history_;
  Index steps_ = 0;
};

}  // namespace slender
