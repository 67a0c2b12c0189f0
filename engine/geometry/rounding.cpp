#include "engine/geometry/rounding.hpp"

#include <bit>
#include <cmath>

namespace slender {
namespace {

bool fits_float32(const kernels::RealMatrix& x) {
  bool fits = true;
  x.visit([&]<class Real>(const Real* values) {
    const auto is_exact = [](Real value) { return value == static_cast<float>(value); };
    fits = sizeof(Real) == 4 || std::all_of(values, values + Index{x.rows} * x.columns, is_exact);
  });
  return fits;
}

// The sizes of the rounding errors in a matrix on the host.
class Rounding {
 public:
  Rounding(const kernels::RealMatrix& x, int significant_bits) : x_(x) {
    // As integers, since their maximum runs on vectors and that of floats does not.
    x.visit([&]<class Real>(const Real* values) {
      using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
      Bits largest = 0;
      for (const Real value : std::span(values, Index{x.rows} * x.columns))
        largest = std::max(largest, std::bit_cast<Bits>(std::abs(value)));
      largest_ = std::bit_cast<Real>(largest);
    });
    if (significant_bits == 0) significant_bits = fits_float32(x) ? 24 : 53;
    epsilon_ = std::exp2(1 - significant_bits);
  }

  // A few steps of the last bit, as two runs of one computation may differ by.
  double of_row(Index row) const {
    double squares = 0;
    for (int column = 0; column < x_.columns; ++column) squares += std::pow(x_.at(row, column), 2);
    return 4 * epsilon_ * std::sqrt(squares);
  }

  double of_a_distance() const { return 2 * epsilon_ * largest_; }

 private:
  kernels::RealMatrix x_;
  double largest_ = 0;
  double epsilon_;
};

// Where rounding is as coarse as the spacing of the points, as it may be far from the origin,
// distinct rows are within it too. So a repeat must also be far nearer than neighbours usually are.
std::vector<std::int32_t> points_without_repeats(const NeighbourTable& table,
                                                 const Rounding& rounding) {
  const double far_nearer_than_usual = 0.01 * table.median_distance(std::min(table.k, 20));
  const auto repeats_an_earlier = [&](int point) {
    for (int rank = 0; rank < table.k; ++rank) {
      const double distance = table.distances_of(point)[rank];
      if (distance > far_nearer_than_usual) return false;
      if (table.neighbours_of(point)[rank] < point)
        return distance <= rounding.of_row(table.rows[point]);
    }
    return false;
  };
  std::vector<std::int32_t> kept;
  for (int point = 0; point < table.count(); ++point) {
    if (!repeats_an_earlier(point)) kept.push_back(point);
  }
  return kept;
}

// By chance, as many pairs of distances differ by up to `rounding` as by the next step of that
// size. On a grid the first step holds far more.
bool rounding_broke_ties(const NeighbourTable& table, double rounding) {
  int in_first_step = 0;
  int in_second_step = 0;
  for (int point = 0; point < table.count(); ++point) {
    const double nearer = table.distances_of(point)[0];
    const double farther = table.distances_of(point)[1];
    const double halfway = (nearer + farther) / 2;
    if (are_tied(nearer, farther, rounding)) {
      ++in_first_step;
    } else if (are_tied(nearer, halfway, rounding)) {
      ++in_second_step;
    }
  }
  constexpr int kByChance = 4;  // in a small set, the second step may well be empty
  return in_first_step > 4 * in_second_step + kByChance;
}

}  // namespace

double tied_share(const NeighbourTable& table) {
  if (table.k < 2) return 0;
  double tied = 0;
  for (int point = 0; point < table.count(); ++point) {
    const auto distances = table.distances_of(point);
    if (are_tied(distances[0], distances[1], table.rounding)) ++tied;
  }
  return tied / table.count();
}

NeighbourTable without_repeats(NeighbourTable table, int wanted, int significant_bits) {
  const Tensor on_host = table.matrix.on_host();
  const Rounding rounding(as_matrix(on_host), significant_bits);
  // A set of repeats that is longer than the lists takes several rounds.
  while (table.k > 0) {
    const std::vector<std::int32_t> kept = points_without_repeats(table, rounding);
    if (std::ssize(kept) == table.count()) break;
    table = table.within(kept, wanted);
  }
  if (table.k >= 2 && rounding_broke_ties(table, rounding.of_a_distance()))
    table.rounding = rounding.of_a_distance();
  return table;
}

}  // namespace slender
