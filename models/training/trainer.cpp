#include "models/training/trainer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "models/training/early_stopping.hpp"
#include "models/training/learner.hpp"

namespace slender {
namespace {

[[noreturn]] void diverged(Index step, std::string_view symptom) {
  throw std::runtime_error(
      fmt::format("training diverged at step {}: {}; try a smaller --learning-rate or --lambda",
                  step, symptom));
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Evaluation evaluate_or_stop(Classifier& net, const Part& part, Index steps_done) {
  const Evaluation result = evaluate(net, part);
  if (!std::isfinite(result.accuracy + result.rank))
    diverged(steps_done, "the network's outputs are not finite");
  return result;
}

EpochRecord summarise(const Learner& learner, int epoch, Index steps_before, int steps) {
  const std::vector<Tally::Entry> tally = learner.epoch_tally();
  double loss = 0;
  double right = 0;
  for (int i = 0; i < steps; ++i) {
    if (!std::isfinite(tally[i].loss)) diverged(steps_before + i + 1, "the loss is not finite");
    loss += tally[i].loss;
    right += tally[i].right_answers;
  }
  return {epoch, loss / steps, 100 * right / steps / learner.batches().batch_size(), {}};
}

}  // namespace

TrainResult train(const TrainConfig& config, const Dataset& dataset, const Device& device,
                  const EpochObserver& observer) {
  const auto start = std::chrono::steady_clock::now();
  require(config.batch_size > 1 && config.epochs > 0 && config.max_steps.value_or(1) > 0,
          "train: it takes batches of at least 2, and at least one epoch and step");
  const Parts parts(dataset, make_split(dataset, config.sizes, config.seed), device);

  TrainResult result{};
  result.sizes = {parts.train.count(), parts.validation.count(), parts.test.count()};
  result.rank = choose_rank_target(config.rank, eq3_rank(parts), parts.classes);
  Learner learner(config, parts, result.rank.band);
  if (config.method.penalises_rank()) {
    check_reachable(result.rank.band, learner.batches().batch_size(),
                    NetSpec{parts.sample_shape, parts.classes}.representation_width());
  }

  EarlyStopping stopping(learner.net(), config.patience);
  const auto stopwatch = device.backend().stopwatch();
  std::vector<double> step_times;
  const Index max_steps = config.max_steps.value_or(std::numeric_limits<Index>::max());
  for (int epoch = 1; epoch <= config.epochs && result.steps < max_steps; ++epoch) {
    const auto steps =
        static_cast<int>(std::min<Index>(learner.batches().per_epoch(), max_steps - result.steps));
    learner.begin_epoch(epoch - 1);
    stopwatch->mark();
    for (int step = 0; step < steps; ++step) {
      learner.step();
      stopwatch->mark();
    }
    std::ranges::copy(stopwatch->take_laps(), std::back_inserter(step_times));

    EpochRecord record = summarise(learner, epoch, result.steps, steps);
    result.steps += steps;
    record.validation = evaluate_or_stop(learner.net(), parts.validation, result.steps);
    result.history.push_back(record);
    if (observer) observer(record);
    stopping.observe(epoch, record.validation.accuracy);
    if (stopping.out_of_patience()) break;
  }

  stopping.restore_best();
  result.best_epoch = stopping.best_epoch();
  result.test = evaluate_or_stop(learner.net(), parts.test, result.steps);
  result.captured = learner.captured();
  result.step_ms = median(step_times);
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace slender
