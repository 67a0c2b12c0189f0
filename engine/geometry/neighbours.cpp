#include "engine/geometry/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/neighbours/neighbours.hpp"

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

NeighbourTable::NeighbourTable(const Tensor& x, std::vector<std::int32_t> rows_to_search,
                               int wanted)
    : matrix(x),
      rows(std::move(rows_to_search)),
      k(std::clamp(count() - 1, 0, std::max(wanted, 0))) {
  require(wanted > 0 && wanted <= kernels::Neighbours::kMaxK,
          "neighbours: {} asked for; it finds 1 to {}", wanted, kernels::Neighbours::kMaxK);
  const kernels::RealMatrix values = as_matrix(x);
  require(std::ranges::all_of(rows, [&](int row) { return row >= 0 && row < values.rows; }),
          "neighbours: a row is outside {}", x.shape());
  if (k == 0) return;
  const Device& device = x.device();
  const Tensor chosen = Tensor::from(device, {count()}, rows);
  const Tensor squared = Tensor::empty(device, {count(), k}, DType::float64);
  const Tensor numbers = Tensor::empty(device, {count(), k}, DType::int32);
  device.run(kernels::Neighbours{values, chosen.data<std::int32_t>(), count(), k,
                                 squared.data<double>(), numbers.data<std::int32_t>()});
  distances = squared.download<double>();
  neighbours = numbers.download<std::int32_t>();
  for (double& distance : distances) distance = std::sqrt(distance);
}

}  // namespace slender
