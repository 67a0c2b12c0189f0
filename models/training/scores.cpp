#include "models/training/scores.hpp"

#include <algorithm>
#include <map>

#include "engine/ops/reduce.hpp"
#include "models/training/predictions.hpp"

namespace slender {
namespace {

// The chance that a sample of class 1 scores above one of class 0, with a tie counting half.
std::optional<double> area_under_curve(const Predictions& predictions,
                                       const std::vector<std::int32_t>& labels) {
  std::vector<double> scores[2];
  for (int sample = 0; sample < predictions.count(); ++sample) {
    const std::span<const float> logits = predictions.logits_of(sample);
    if (labels[sample] >= 0) scores[labels[sample]].push_back(double{logits[1]} - logits[0]);
  }
  auto& [negatives, positives] = scores;
  if (negatives.empty() || positives.empty()) return {};
  std::ranges::sort(negatives);
  double wins = 0;
  for (const double score : positives) {
    const auto [first_tie, after_ties] =
        std::equal_range(negatives.begin(), negatives.end(), score);
    wins += static_cast<double>(first_tie - negatives.begin());
    wins += static_cast<double>(after_ties - first_tie) / 2;
  }
  return wins / static_cast<double>(negatives.size() * positives.size());
}

struct Accuracies {
  double plain;
  double balanced;
  double majority;
};

Accuracies accuracies_of(const std::vector<int>& decisions,
                         const std::vector<std::int32_t>& labels) {
  struct ClassCount {
    int samples = 0;
    int right = 0;
  };
  std::map<int, ClassCount> by_class;
  for (std::size_t sample = 0; sample < labels.size(); ++sample) {
    ++by_class[labels[sample]].samples;
    if (decisions[sample] == labels[sample]) ++by_class[labels[sample]].right;
  }

  int right = 0;
  int largest = 0;
  double shares_right = 0;
  for (const auto& [label, count] : by_class) {
    right += count.right;
    largest = std::max(largest, count.samples);
    shares_right += static_cast<double>(count.right) / count.samples;
  }
  return {.plain = 100.0 * right / std::ssize(labels),
          .balanced = 100 * shares_right / std::ssize(by_class),
          .majority = 100.0 * largest / std::ssize(labels)};
}

void add_accuracies(const Predictions& predictions, const std::vector<std::int32_t>& labels,
                    const std::vector<double>& shares, Scores& scores) {
  std::vector<int> likeliest;
  std::vector<int> balanced;
  for (int sample = 0; sample < predictions.count(); ++sample) {
    likeliest.push_back(predictions.class_of(sample));
    if (!shares.empty()) balanced.push_back(predictions.class_of(sample, shares));
    if (!scores.confusion.empty() && labels[sample] >= 0)
      ++scores.confusion[labels[sample]][likeliest.back()];
  }
  const Accuracies accuracies = accuracies_of(likeliest, labels);
  scores.test_accuracy = accuracies.plain;
  scores.balanced_accuracy = accuracies.balanced;
  scores.majority_accuracy = accuracies.majority;
  if (!shares.empty()) scores.rebalanced_accuracy = accuracies_of(balanced, labels).balanced;
}

struct Forecast {
  double probability;
  bool came_true;
};

// The bins hold equally many samples, since bins of equal width would put all of a rare class's
// forecasts into the first.
std::vector<CalibrationBin> calibration_of(std::vector<Forecast> forecasts) {
  constexpr Index kMostBins = 10;
  constexpr Index kLeastSamples = 20;  // in a bin
  std::ranges::stable_sort(forecasts, {}, &Forecast::probability);
  const Index count = std::ssize(forecasts);
  std::vector<CalibrationBin> bins(std::min(count / kLeastSamples, kMostBins));
  if (bins.empty()) return bins;
  for (Index i = 0; i < count; ++i) {
    CalibrationBin& bin = bins[i * std::ssize(bins) / count];
    bin.predicted += forecasts[i].probability;
    bin.observed += forecasts[i].came_true ? 1 : 0;
    ++bin.samples;
  }
  for (CalibrationBin& bin : bins) {
    bin.predicted /= bin.samples;
    bin.observed /= bin.samples;
  }
  return bins;
}

void add_losses(const Predictions& predictions, const std::vector<std::int32_t>& labels,
                double balance, Scores& scores) {
  std::map<int, int> class_sizes;
  for (const int label : labels) ++class_sizes[label];

  std::vector<Forecast> forecasts;
  double weights = 0;
  scores.log_loss = scores.loss = scores.brier = 0;
  for (int sample = 0; sample < predictions.count(); ++sample) {
    const int label = labels[sample];
    if (label < 0) continue;
    const std::span<const float> logits = predictions.logits_of(sample);
    const double loss = log_sum_exp(logits) - logits[label];
    const double weight = std::pow(class_sizes[label], -balance);
    scores.log_loss += loss;
    scores.loss += weight * loss;
    weights += weight;

    const std::vector<double> probabilities = softmax_of(logits);
    for (int each = 0; each < std::ssize(probabilities); ++each) {
      const double error = probabilities[each] - (each == label ? 1 : 0);
      scores.brier += weight * error * error;
    }
    const int forecast = probabilities.size() == 2 ? 1 : predictions.class_of(sample);
    forecasts.push_back({probabilities[forecast], label == forecast});
  }
  scores.log_loss /= static_cast<double>(forecasts.size());
  scores.loss /= weights;
  scores.brier /= weights;
  scores.calibration = calibration_of(std::move(forecasts));
}

}  // namespace

Scores Scores::of_classes(const Outputs& outputs, double balance,
                          const std::vector<double>& shares) {
  const Predictions predictions(outputs.logits);
  const int classes = outputs.logits.shape()[1];
  std::vector<std::int32_t> labels = outputs.labels.download<std::int32_t>();
  std::ranges::replace_if(
      labels, [&](int label) { return label >= classes; }, -1);

  Scores scores;
  if (classes <= kMaxConfusedClasses) scores.confusion.assign(classes, std::vector<int>(classes));
  add_accuracies(predictions, labels, shares, scores);
  add_losses(predictions, labels, balance, scores);
  if (classes == 2) scores.auc = area_under_curve(predictions, labels);
  return scores;
}

Scores Scores::of_numbers(const Outputs& outputs, double unit) {
  const std::vector<float> found = outputs.logits.download();
  const std::vector<float> targets = outputs.targets.download();
  const int rows = outputs.targets.shape()[0];
  const int width = outputs.targets.shape()[1];
  require(found.size() == targets.size(), "scores: outputs {} for targets {}",
          outputs.logits.shape(), outputs.targets.shape());

  std::vector<double> column_sums(width);
  for (std::size_t i = 0; i < targets.size(); ++i) column_sums[i % width] += targets[i];
  double squared_errors = 0;
  double squared_deviations = 0;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    squared_errors += std::pow(double{found[i]} - targets[i], 2);
    squared_deviations += std::pow(targets[i] - column_sums[i % width] / rows, 2);
  }

  Scores scores;
  scores.loss = squared_errors / static_cast<double>(targets.size());
  scores.rmse = unit * std::sqrt(scores.loss);
  if (squared_deviations > 0) scores.r2 = 1 - squared_errors / squared_deviations;
  return scores;
}

// The CPU sums in float64, so finite values have a finite mean.
bool all_finite(const Tensor& values) {
  return std::isfinite(mean(values.detach().on_host()).item());
}

}  // namespace slender
