#include "engine/geometry/dimension.hpp"

#include <algorithm>
#include <cmath>

#include "engine/ops/elementwise.hpp"
#include "engine/ops/random.hpp"

namespace slender {
namespace {

constexpr int kMleNeighbours = 20;

// Distances do not change under rotation, so the points are drawn along the principal axes.
Tensor matching_gaussian(const Spectrum& spectrum, int count, const Device& device,
                         std::uint64_t seed) {
  std::vector<float> spreads;
  for (const double value : spectrum.singular) {
    if (value > 0) spreads.push_back(static_cast<float>(value / spectrum.singular.front()));
  }
  const auto width = static_cast<int>(spreads.size());
  return random_normal({count, width}, DeviceRandom(device, seed)) *
         Tensor::from(device, {width}, spreads);
}

}  // namespace

Dimension::Dimension(const Tensor& x, const DimensionOptions& options)
    : rows(as_matrix(x).rows), columns(as_matrix(x).columns) {
  const NeighbourTable table(x, distinct_rows(x), options.scales ? 64 : kMleNeighbours);
  duplicates = rows - table.count();
  if (std::min(rows, columns) <= kMaxSpectrumSide) spectra.emplace(x);

  HostRandom random(options.seed, Purpose::other);
  two_nn.emplace(table);
  two_nn_deviation = subsample_deviation(table, options.subsamples, random);
  mle = levina_bickel(table, kMleNeighbours);
  gride = slender::gride(table);
  if (std::isnan(two_nn->fit())) {
    why_no_estimate =
        table.count() < 3
            ? fmt::format("it takes 3 distinct rows, and there {}",
                          table.count() == 1 ? "is 1" : "are 2")
            : "nearly every row's two nearest neighbours are equally far, as on a grid";
  }
  if (!options.scales || !why_no_estimate.empty()) return;
  decimation = slender::decimation(table, random);
  if (!spectra) return;
  const Tensor control =
      matching_gaussian(spectra->centred, table.count(), x.device(), options.seed);
  gaussian_control =
      slender::decimation(NeighbourTable(control, distinct_rows(control), 2), random);
}

}  // namespace slender
