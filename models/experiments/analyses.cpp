#include "models/experiments/analyses.hpp"

#include <cmath>

#include "engine/geometry/spectrum.hpp"
#include "engine/slender.hpp"

namespace slender {
namespace {

int vote(const float* distances, const std::vector<std::int32_t>& labels, int voters) {
  std::vector<std::pair<float, int>> nearest(voters, {INFINITY, labels.front()});
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (distances[i] >= nearest.back().first) continue;
    nearest.back() = {distances[i], labels[i]};
    std::inplace_merge(nearest.begin(), nearest.end() - 1, nearest.end());
  }
  std::map<int, int> votes;
  int leader = nearest.front().second;
  for (const auto& [distance, label] : nearest) {
    if (++votes[label] > votes[leader]) leader = label;
  }
  return leader;
}

Json truncated_accuracies(Trainer& trainer) {
  const NoGrad no_grad;
  const Outputs train = outputs_for(trainer.net(), trainer.parts().train);
  const Outputs test = outputs_for(trainer.net(), trainer.parts().test);
  const PrincipalComponents components(train.z);
  Json entries = Json::array();
  for (const int rank : {1, 2, 3, 4, 6, 9, 12, 16, 32, 64, 128}) {
    if (rank > components.axes.shape()[0]) break;
    const Tensor kept = components.project(test.z, rank);
    entries.push_back(
        {{"rank", rank},
         {"accuracy", accuracy(trainer.net().classify(components.reconstruct(kept)), test.labels)},
         {"knn_accuracy", neighbour_vote_accuracy(components.project(train.z, rank), train.labels,
                                                  kept, test.labels, 10)}});
  }
  return {{"truncation", entries}};
}

}  // namespace

double neighbour_vote_accuracy(const Tensor& known, const Tensor& known_labels, const Tensor& asked,
                               const Tensor& asked_labels, int voters) {
  constexpr int kBatchSize = 64;
  const std::vector<std::int32_t> labels = known_labels.download<std::int32_t>();
  const std::vector<std::int32_t> expected = asked_labels.download<std::int32_t>();
  const int count = asked.shape()[0];
  const int width = asked.shape()[1];
  // |a - k|^2 = |a|^2 - 2 a.k + |k|^2, and the first term does not change the order.
  const Tensor norms = sum(square(known), 1).view(known_labels.shape());
  const Tensor doubled = -2 * known;
  int right = 0;
  for (int first = 0; first < count; first += kBatchSize) {
    const int rows = std::min(kBatchSize, count - first);
    const std::vector<float> distances =
        linear(asked.view({rows, width}, Index{first} * width), doubled, norms).download();
    for (int row = 0; row < rows; ++row) {
      if (vote(&distances[row * labels.size()], labels, std::min(voters, known.shape()[0])) ==
          expected[first + row])
        ++right;
    }
  }
  return 100.0 * right / count;
}

Json geometry_of(const Outputs& outputs) {
  const PrincipalComponents components(outputs.z);
  const std::vector<double>& singular = components.spectrum.singular;
  Json spectrum = Json::array();
  for (const double value : singular)
    spectrum.push_back(shortest(value > 0 ? static_cast<float>(value / singular.front()) : 0));

  const int axes = std::min(2, components.axes.shape()[0]);
  const std::vector<float> places = components.project(outputs.z, axes).download();
  const std::vector<std::int32_t> labels = outputs.labels.download<std::int32_t>();
  Json scatter = Json::array();
  for (std::size_t row = 0; row < std::min<std::size_t>(labels.size(), 1'000); ++row) {
    scatter.push_back(
        {shortest(places[row * axes]), axes == 2 ? shortest(places[row * 2 + 1]) : 0, labels[row]});
  }
  return {{"spectrum", spectrum}, {"scatter", scatter}};
}

Analysis geometry_analysis() {
  return {"geometry", [](Trainer& trainer) {
            return geometry_of(outputs_for(trainer.net(), trainer.parts().test));
          }};
}

Analysis truncation_analysis() { return {"truncation", truncated_accuracies}; }

}  // namespace slender
