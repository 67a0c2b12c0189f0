#include "data/synthetic.hpp"

#include <algorithm>
#include <cmath>

#include "engine/ops/matmul.hpp"
#include "engine/random.hpp"

namespace slender {
namespace {

constexpr int kClasses = 5;
constexpr int kLatent = 8;
constexpr int kHidden = 64;
constexpr int kAmbient = 100;
constexpr SplitSizes kSizes{5'000, 1'000, 2'000};

// A linear map whose normal entries have variance 1 / inputs.
class RandomMap {
 public:
  RandomMap(HostRandom& random, int inputs, int outputs)
      : rows_(inputs, std::vector<double>(outputs)) {
    for (auto& row : rows_) {
      for (double& entry : row) entry = random.normal() / std::sqrt(inputs);
    }
  }

  std::vector<double> operator()(const std::vector<double>& x) const {
    std::vector<double> y(rows_.front().size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (std::size_t j = 0; j < y.size(); ++j) y[j] += x[i] * rows_[i][j];
    }
    return y;
  }

 private:
  std::vector<std::vector<double>> rows_;
};

Tensor enlarged(const Tensor& rows) {
  constexpr int kFrom = 10;
  constexpr int kTo = 28;
  // How much pixel `from` gives to pixel `to` along one axis, with pixel centres aligned.
  const auto weight = [](int to, int from) {
    const double position = std::clamp((to + 0.5) * kFrom / kTo - 0.5, 0.0, kFrom - 1.0);
    return std::max(1 - std::abs(position - from), 0.0);
  };
  std::vector<float> resizing;
  for (int to = 0; to < kTo * kTo; ++to) {
    for (int from = 0; from < kAmbient; ++from) {
      resizing.push_back(
          static_cast<float>(weight(to / kTo, from / kFrom) * weight(to % kTo, from % kFrom)));
    }
  }
  return linear(rows, Tensor::from(rows.device(), {kTo * kTo, kAmbient}, resizing))
      .view({rows.shape()[0], kTo, kTo, 1});
}

}  // namespace

Dataset make_synthetic(std::uint64_t seed) {
  HostRandom random(seed, Purpose::synthetic);
  const RandomMap bend(random, kLatent, kHidden);
  const RandomMap embed(random, kHidden, kAmbient);

  const auto draw = [&](int count) -> Samples {
    std::vector<float> features;
    std::vector<std::int32_t> labels;
    for (int row = 0; row < count; ++row) {
      labels.push_back(row % kClasses);
      std::vector<double> latent(kLatent);
      for (double& value : latent) value = 1.2 * random.normal();
      latent[labels.back()] += 2.4;
      std::vector<double> hidden = bend(latent);
      for (double& value : hidden) value = std::tanh(value);
      for (const double u : embed(hidden)) {
        features.push_back(static_cast<float>(std::sin(u) + u / 2 + 0.5 * random.normal()));
      }
    }
    const Device cpu = Device::cpu(1);
    return {Tensor::from(cpu, {count, kAmbient}, features), Tensor::from(cpu, {count}, labels)};
  };
  return {fmt::format("the synthetic manifold of seed {}", seed),
          draw(kSizes.train + kSizes.validation),
          draw(kSizes.test),
          kClasses,
          kSizes,
          {{"0", "1", "2", "3", "4"}},
          /*stratified=*/true};
}

Dataset synthetic_as_images(Dataset table) {
  for (Samples* part : {&table.train, &table.test}) part->features = enlarged(part->features);
  return table;
}

}  // namespace slender
