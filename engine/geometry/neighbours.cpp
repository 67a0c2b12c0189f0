#include "engine/geometry/neighbours.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "engine/geometry/gram_matrix.hpp"
#include "kernels/neighbours/kd_tree.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender {
namespace {

// Its limit is where the kernels' 32-bit offsets into a tile end.
constexpr Index kMaxColumns = 16'000'000;

template <class Real>
void check_magnitudes(const Real* values, Index rows, Index columns) {
  bool any_nonzero = false;
  bool any_sizeable = false;
  for (Index row = 0; row < rows; ++row, values += columns) {
    // Counts rather than searches, so that the loop vectorises.
    int too_large = 0;
    int sizeable = 0;
    int nonzero = 0;
    for (Index i = 0; i < columns; ++i) {
      too_large += std::abs(values[i]) <= Real{1e30F} ? 0 : 1;
      sizeable += std::abs(values[i]) >= Real{1e-30F} ? 1 : 0;
      nonzero += values[i] != 0 ? 1 : 0;
    }
    if (too_large > 0)
      throw InputError("row {} holds a NaN, an infinity or a magnitude over the limit of 1e30",
                       row + 1);
    any_nonzero = any_nonzero || nonzero > 0;
    any_sizeable = any_sizeable || sizeable > 0;
  }
  if (any_nonzero && !any_sizeable)
    throw InputError("every magnitude is under the limit of 1e-30; scale the values up");
}

void search_kd_tree(NeighbourTable& table) {
  const Tensor on_host = table.matrix.on_host();
  const Backend& asking = table.matrix.device().backend();
  Cpu cpu(asking.threads());
  cpu.interrupted = asking.interrupted;
  kernels::search_kd_tree(cpu, {as_matrix(on_host), table.rows.data(), table.count(), table.k,
                                table.distances.data(), table.neighbours.data()});
  cpu.throw_if_interrupted();
}

void search_on_device(NeighbourTable& table) {
  const Device& device = table.matrix.device();
  const Shape lists{table.count(), table.k};
  const Tensor chosen = Tensor::from(device, {table.count()}, table.rows);
  const Tensor squared = Tensor::empty(device, lists, DType::float64);
  const Tensor numbers = Tensor::empty(device, lists, DType::int32);
  device.run(kernels::Neighbours{as_matrix(table.matrix), chosen.data<std::int32_t>(),
                                 table.count(), table.k, squared.data<double>(),
                                 numbers.data<std::int32_t>()});
  table.distances = squared.download<double>();
  table.neighbours = numbers.download<std::int32_t>();
}

// |a - b|^2 = a.a + b.b - 2 a.b. The subtraction loses digits if a and b are close, and it rounds
// equal distances apart. If a list shows a sign of either, this gives up and returns false.
bool read_list_from_gram(NeighbourTable& table, int point) {
  constexpr double kLeastSquaredDistance = 1e-3;  // as a share of a.a
  constexpr double kGramRounding = 1e-10;         // likewise
  const GramMatrix& gram = *table.gram;
  const int a = table.rows[point];
  std::vector<std::pair<double, int>> others;
  others.reserve(table.count());
  for (int other = 0; other < table.count(); ++other) {
    const int b = table.rows[other];
    if (other != point)
      others.emplace_back(gram.at(a, a) + gram.at(b, b) - 2 * gram.at(a, b), other);
  }
  const Index ordered = std::min<Index>(table.k + 1, std::ssize(others));
  std::partial_sort(others.begin(), others.begin() + ordered, others.end());
  if (others.front().first <= kLeastSquaredDistance * gram.at(a, a)) return false;
  for (int rank = 0; rank < table.k; ++rank) {
    const auto [squared, number] = others[rank];
    const double next = rank + 1 < ordered ? others[rank + 1].first : INFINITY;
    if (next - squared <= kGramRounding * (gram.at(a, a) + squared)) return false;
    table.distances[Index{point} * table.k + rank] = std::sqrt(squared);
    table.neighbours[Index{point} * table.k + rank] = number;
  }
  return true;
}

// Threads share out the points, and stop at the first for which fill(point) returns false.
bool fill_every_list(NeighbourTable& table, Index grain, const auto& fill) {
  const Backend& asking = table.matrix.device().backend();
  std::atomic<bool> filled = true;
  Cpu(asking.threads()).parallel_for(table.count(), grain, [&](Share share) {
    for (auto point = static_cast<int>(share.begin); point < share.end && filled; ++point) {
      asking.throw_if_interrupted();
      if (!fill(point)) filled = false;
    }
  });
  return filled;
}

bool read_distances_from_gram(NeighbourTable& table) {
  return fill_every_list(table, 32, [&](int point) { return read_list_from_gram(table, point); });
}

void read_given_distances(NeighbourTable& table) {
  const Tensor on_host = table.matrix.on_host();
  const kernels::RealMatrix given = as_matrix(on_host);
  fill_every_list(table, 64, [&](int point) {
    const Index first = Index{point} * table.k;
    const kernels::NeighbourList list{&table.distances[first], &table.neighbours[first], table.k};
    list.clear();
    for (int other = 0; other < table.count(); ++other) {
      if (other != point) list.offer(given.at(table.rows[point], table.rows[other]), other);
    }
    return true;
  });
}

// Each list gets `wanted` places, or one for each other point if that is fewer.
void size_lists(NeighbourTable& table, int wanted) {
  table.k = std::clamp(table.count() - 1, 0, wanted);
  table.distances.resize(Index{table.count()} * table.k);
  table.neighbours.resize(table.distances.size());
}

void search_neighbours(NeighbourTable& table) {
  if (table.k == 0) return;
  if (table.gram && table.gram->wide && read_distances_from_gram(table)) return;
  if (table.metric == Metric::given) return read_given_distances(table);
  if (kernels::kd_tree_pays(table.count(), as_matrix(table.matrix).columns)) {
    search_kd_tree(table);
  } else {
    search_on_device(table);
  }
  for (double& distance : table.distances) distance = std::sqrt(distance);
}

// Returns whether the whole's lists held enough of the part's points.
bool copy_lists(const NeighbourTable& whole, std::span<const std::int32_t> some,
                NeighbourTable& part) {
  std::vector<std::int32_t> numbers(whole.count(), -1);  // in the part
  for (int number = 0; number < part.count(); ++number) numbers[some[number]] = number;
  return fill_every_list(part, Cpu::kGrain, [&](int own) {
    Index place = Index{own} * part.k;
    const Index end = place + part.k;
    for (int rank = 0; rank < whole.k && place < end; ++rank) {
      const int number = numbers[whole.neighbours_of(some[own])[rank]];
      if (number < 0) continue;
      part.neighbours[place] = number;
      part.distances[place++] = whole.distances_of(some[own])[rank];
    }
    return place == end;
  });
}

}  // namespace

kernels::RealMatrix as_matrix(const Tensor& x) {
  require(x.shape().rank() > 0, "geometry: a scalar has no rows");
  const Index columns = x.count() / x.shape()[0];
  if (columns > kMaxColumns)
    throw InputError("rows of {} values are over the limit of {}", columns, kMaxColumns);
  const bool doubles = x.dtype() == DType::float64;
  return {doubles ? x.address() : x.data(), doubles, x.shape()[0], static_cast<int>(columns)};
}

// Sorting needs no hash, and a comparison usually ends within a few values.
std::vector<std::int32_t> distinct_rows(const Tensor& x) {
  const Tensor on_host = x.on_host();
  const kernels::RealMatrix matrix = as_matrix(on_host);
  std::vector<std::int32_t> rows(matrix.rows);
  std::iota(rows.begin(), rows.end(), 0);
  matrix.visit([&](const auto* values) {
    check_magnitudes(values, matrix.rows, matrix.columns);
    const auto row = [&](Index number) {
      return std::span(values + number * matrix.columns, matrix.columns);
    };
    std::ranges::stable_sort(rows, std::ranges::lexicographical_compare, row);
    rows.erase(std::unique(rows.begin(), rows.end(),
                           [&](int a, int b) { return std::ranges::equal(row(a), row(b)); }),
               rows.end());
  });
  std::ranges::sort(rows);
  return rows;
}

double median(std::vector<double> values) {
  if (values.empty()) return NAN;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

double NeighbourTable::median_distance(int neighbour) const {
  std::vector<double> column(count());
  for (int point = 0; point < count(); ++point) column[point] = distances_of(point)[neighbour - 1];
  return median(std::move(column));
}

NeighbourTable::NeighbourTable(const Tensor& x, std::vector<std::int32_t> rows_to_search,
                               int wanted, Metric how, std::shared_ptr<const GramMatrix> gram_of_x)
    : matrix(x), metric(how), gram(std::move(gram_of_x)), rows(std::move(rows_to_search)) {
  require(wanted > 0 && wanted <= kernels::Neighbours::kMaxK,
          "neighbours: {} asked for; it finds 1 to {}", wanted, kernels::Neighbours::kMaxK);
  const kernels::RealMatrix values = as_matrix(x);
  require(std::ranges::all_of(rows, [&](int row) { return row >= 0 && row < values.rows; }),
          "neighbours: a row is outside {}", x.shape());
  require(metric == Metric::euclidean || values.rows == values.columns,
          "neighbours: a matrix of distances is square, and {} is not", x.shape());
  size_lists(*this, wanted);
  search_neighbours(*this);
}

NeighbourTable NeighbourTable::within(std::span<const std::int32_t> some, int wanted) const {
  NeighbourTable part(matrix, {}, wanted, metric, gram);
  for (const int point : some) part.rows.push_back(rows[point]);
  size_lists(part, wanted);
  part.rounding = rounding;
  if (!copy_lists(*this, some, part)) search_neighbours(part);
  return part;
}

}  // namespace slender
