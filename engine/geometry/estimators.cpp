#include "engine/geometry/estimators.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/geometry/rounding.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender {
namespace {

ScaleEstimate mean_and_deviation(int scale, std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {scale, mean, count > 1 ? std::sqrt(squares / (count - 1)) : NAN};
}

// The dimension at which Gride's log-likelihood is largest, which is where its slope is zero.
// That slope is a falling, convex function, so Newton's method approaches the root from below.
double gride_root(const std::vector<double>& log_ratios, int near) {
  const double total = std::accumulate(log_ratios.begin(), log_ratios.end(), 0.0);
  if (!(total > 0)) return NAN;
  const auto count = static_cast<double>(log_ratios.size());
  // This start is below the root, since t / (1 - e^-t) >= 1 + t / 2. With near = 1 it is the root.
  double dimension = (count * near - 1) / (1.5 * near - 0.5) / total;
  for (double step = INFINITY; near > 1 && step > 1e-5 * dimension; dimension += step) {
    double slope = (count - 1) / dimension - (2 * near - 1) * total;
    double fall = (count - 1) / (dimension * dimension);  // minus the slope's derivative
    for (const double x : log_ratios) {
      const double term = x > 0 ? x / -std::expm1(-dimension * x) : 1 / dimension;
      slope += (near - 1) * term;
      fall += (near - 1) * term * (term - x);
    }
    step = slope / fall;
  }
  return dimension;
}

}  // namespace

TwoNn::TwoNn(const NeighbourTable& table) {
  for (int point = 0; table.k >= 2 && point < table.count(); ++point) {
    const auto r = table.distances_of(point);
    if (!are_tied(r[0], r[1], table.rounding)) log_ratios.push_back(std::log(r[1] / r[0]));
  }
  std::ranges::sort(log_ratios);
}

int TwoNn::fitted_points() const {
  const auto nine_tenths = std::ssize(log_ratios) * 9 / 10;
  const auto all_but_two = std::ssize(log_ratios) - 2;
  return static_cast<int>(std::min(nine_tenths, all_but_two));
}

double TwoNn::y(int i) const {
  const double share_so_far = (i + 1.0) / static_cast<double>(log_ratios.size());  // F
  return -std::log1p(-share_so_far);
}

double TwoNn::fit() const {
  double products = 0;
  double squares = 0;
  for (int i = 0; i < fitted_points(); ++i) {
    products += x(i) * y(i);
    squares += x(i) * x(i);
  }
  return squares > 0 ? products / squares : NAN;
}

double TwoNn::likelihood() const {
  if (fitted_points() < 1) return NAN;
  return static_cast<double>(log_ratios.size() - 1) /
         std::accumulate(log_ratios.begin(), log_ratios.end(), 0.0);
}

double levina_bickel(const NeighbourTable& table, int k) {
  k = std::min(k, table.k);
  double total = 0;
  for (int point = 0; point < table.count(); ++point) {
    const auto distances = table.distances_of(point);
    for (int rank = 0; rank < k - 1; ++rank) total += std::log(distances[k - 1] / distances[rank]);
  }
  return total > 1e-12 * table.count() ? (k - 1.0) * table.count() / total : NAN;
}

std::vector<ScaleEstimate> gride(const NeighbourTable& table) {
  std::vector<ScaleEstimate> estimates;
  std::vector<double> log_ratios(table.count());
  for (int near = 1; 2 * near <= table.k; near *= 2) {
    for (int point = 0; point < table.count(); ++point) {
      const auto distances = table.distances_of(point);
      log_ratios[point] = std::log(distances[2 * near - 1] / distances[near - 1]);
    }
    estimates.push_back({near, gride_root(log_ratios, near), NAN});
  }
  return estimates;
}

double subsample_deviation(const NeighbourTable& table, int subsamples, HostRandom& random) {
  // The relative deviation is proportional to 1 / sqrt(points). So for a large set it is measured
  // on a random part, and scaled down.
  constexpr int kEnoughPoints = 40'000;
  if (subsamples > 1 && table.count() > 4 * kEnoughPoints) {
    const std::vector<std::int32_t> shuffled = random.permutation(table.count());
    const NeighbourTable part = table.within(std::span(shuffled).first(kEnoughPoints), table.k);
    const double relative = subsample_deviation(part, subsamples, random) / TwoNn(part).fit();
    return TwoNn(table).fit() * relative * std::sqrt(1.0 * kEnoughPoints / table.count());
  }
  std::vector<NeighbourTable> parts;
  for (int round = 0; round < subsamples; ++round) {
    const std::vector<std::int32_t> shuffled = random.permutation(table.count());
    std::vector<bool> chosen(table.count());
    for (const int point : std::span(shuffled).first(shuffled.size() * 9 / 10))
      chosen[point] = true;
    std::vector<std::int32_t> points;  // ascending, so that the lists are read in order
    for (int point = 0; point < table.count(); ++point) {
      if (chosen[point]) points.push_back(point);
    }
    parts.push_back(table.within(points, 2));
  }
  std::vector<double> fits(parts.size());
  const Cpu cpu(table.matrix.device().backend().threads());
  cpu.parallel_for(std::ssize(parts), 1, [&](Share share) {
    for (Index i = share.begin; i < share.end; ++i) fits[i] = TwoNn(parts[i]).fit();
  });
  return mean_and_deviation(0, fits).deviation;
}

std::vector<ScaleEstimate> decimation(const NeighbourTable& table, HostRandom& random) {
  std::vector<ScaleEstimate> estimates;
  for (int blocks = 1; blocks <= 20 && table.count() / blocks >= 10; ++blocks) {
    const std::vector<std::int32_t> points = random.permutation(table.count());
    const int size = table.count() / blocks;
    std::vector<double> fits(blocks);
    for (Index block = 0; block < blocks; ++block)
      fits[block] = TwoNn(table.within(std::span(points).subspan(block * size, size), 2)).fit();
    estimates.push_back(mean_and_deviation(size, fits));
  }
  return estimates;
}

}  // namespace slender
