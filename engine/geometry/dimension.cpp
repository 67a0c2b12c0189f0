#include "engine/geometry/dimension.hpp"

#include <algorithm>
#include <cmath>

#include "engine/geometry/classes.hpp"
#include "engine/geometry/gram_matrix.hpp"
#include "engine/geometry/rounding.hpp"
#include "engine/ops/elementwise.hpp"
#include "engine/ops/random.hpp"

namespace slender {
namespace {

constexpr int kMleNeighbours = 20;
static_assert(kMleNeighbours >= kReach, "one search serves every estimate");
// With these, the lists are still long enough once a few near-copies are taken out.
constexpr int kSpareNeighbours = 4;

bool holds_no_negative(const Tensor& x) {
  const Tensor on_host = x.on_host();
  bool holds = true;
  as_matrix(on_host).visit([&](const auto* values) {
    holds = std::none_of(values, values + x.count(), [](double value) { return value < 0; });
  });
  return holds;
}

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

void choose_metric(Dimension& found, const Tensor& x, std::optional<bool> distances) {
  if (distances) {
    if (*distances && found.rows != found.columns)
      throw InputError("`distances yes` takes a square matrix, and this has the shape {}",
                       x.shape());
    if (*distances && !holds_no_negative(x))
      throw InputError("`distances yes` was given, and the matrix holds negative values");
    found.metric = *distances ? Metric::given : Metric::euclidean;
    return;
  }
  found.looks_like = kind_of_matrix(x);
  if (found.looks_like == MatrixKind::distances) found.metric = Metric::given;
}

void measure_classic(Dimension& found, const NeighbourTable& table) {
  const TwoNn& two_nn = found.two_nn.emplace(table);
  found.tied_share = tied_share(table);
  found.two_nn_fit = two_nn.fit();
  found.two_nn_likelihood = two_nn.likelihood();
  found.mle = levina_bickel(table, kMleNeighbours);
  found.gride = gride(table);
  if (table.count() < 3) {
    found.obstacle = Obstacle::too_few_rows;
  } else if (std::isnan(found.two_nn_fit)) {
    found.obstacle = Obstacle::only_ties;
  }
}

// The classic estimators assume points that fell at random. On a grid the nearest distances tie,
// and on a shaken one they are so nearly equal that TwoNN is far above what chance could give.
void withhold_on_a_grid(Dimension& found, int points) {
  const bool many_ties = found.tied_share > kMostTies;
  const bool even_spacing = points >= kFewestPoints && found.two_nn_fit > 2 * found.columns;
  if (!many_ties && !even_spacing) return;
  found.obstacle = many_ties ? Obstacle::many_ties : Obstacle::even_spacing;
  found.two_nn_fit = found.two_nn_likelihood = found.mle = NAN;
  for (ScaleEstimate& estimate : found.gride) estimate.dimension = NAN;
}

// The linear rank, if it is the data's own; otherwise the columns.
int directions_of(const Dimension& found, int points, double neighbour_distance) {
  if (!found.spectra) return found.columns;
  const Spectrum& spectrum = found.spectra->centred;
  const bool set_by_rows = spectrum.rank() >= points - 1;
  // The spectrum drops directions under 1e-6 of the widest. Between very distant clusters, those
  // may be all that neighbours see.
  const double widest = spectrum.singular.front() / std::sqrt(found.rows);
  const bool may_hide_some = neighbour_distance < 1e-4 * widest;
  return set_by_rows || may_hide_some ? found.columns : spectrum.rank();
}

// Returns the table without its near-copies.
NeighbourTable measure_ladder(Dimension& found, NeighbourTable table, int wanted,
                              std::uint64_t seed) {
  HostRandom random(seed, Purpose::other, 1);
  Scales scales(std::move(table), wanted, random);
  const int points = scales.table.count();
  const int directions = directions_of(found, points, scales.ladder.front().distance);
  found.near_copies = found.rows - found.duplicates - points;
  for (int step = 0; step < std::ssize(scales.ladder); ++step)
    found.ladder.push_back(estimate_at(scales.ladder, step, points, directions));
  found.estimate = found.ladder[finest_sound_step(scales.ladder)];
  return std::move(scales.table);
}

void measure_decimation(Dimension& found, const NeighbourTable& table, HostRandom& random,
                        std::uint64_t seed) {
  found.decimation = decimation(table, random);
  if (!found.spectra) return;
  const Tensor control =
      matching_gaussian(found.spectra->centred, table.count(), table.matrix.device(), seed);
  found.gaussian_control = decimation(NeighbourTable(control, distinct_rows(control), 2), random);
}

}  // namespace

Dimension::Dimension(const Tensor& x, const DimensionOptions& options)
    : rows(as_matrix(x).rows), columns(as_matrix(x).columns) {
  choose_metric(*this, x, options.distances);
  const int wanted = options.scales ? 64 : kMleNeighbours;
  const int searched = options.scales || options.plain ? wanted : wanted + kSpareNeighbours;
  const std::vector<std::int32_t> distinct = distinct_rows(x);
  std::shared_ptr<const GramMatrix> gram;
  if (metric != Metric::given && std::min(rows, columns) <= kMaxSpectrumSide) {
    gram = std::make_shared<const GramMatrix>(x, false);
    spectra.emplace(x, *gram);
    if (!gram->wide) gram.reset();  // it says nothing of the rows' distances
  }
  NeighbourTable table =
      without_repeats({x, distinct, searched, metric, gram}, searched, options.significant_bits);
  duplicates = rows - table.count();
  if (!options.labels.empty()) {
    overlap = neighbourhood_overlap(table, options.labels);
    if (metric == Metric::euclidean)
      within_to_between = within_to_between_variance(x, options.labels);
  }

  if (!options.plain && table.count() >= kFewestPoints)
    table = measure_ladder(*this, std::move(table), wanted, options.seed);
  measure_classic(*this, table);
  if (!options.plain) withhold_on_a_grid(*this, table.count());
  if (std::isnan(two_nn_fit)) return;
  HostRandom random(options.seed, Purpose::other);
  two_nn_deviation = subsample_deviation(table, options.subsamples, random);
  if (options.scales) measure_decimation(*this, table, random, options.seed);
}

}  // namespace slender
