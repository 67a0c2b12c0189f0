// The eigenvalues of a symmetric tridiagonal T, by bisection.
//
// Elimination on T - x I meets as many positive pivots as T has eigenvalues above x (Sylvester's
// law of inertia). So each eigenvalue can be hemmed in by itself, one bit at a time. That is more
// arithmetic than the QR method, but it runs on vectors and threads. Bound by the dividers.
#include <algorithm>
#include <array>
#include <stdexcept>

#include "kernels/gram/tridiagonal_form.hpp"
#include "kernels/runtime/simd.hpp"

namespace slender::kernels {
namespace {

// Four vectors of doubles, which hide the latency of a division.
constexpr int kSoughtAtOnce = 2 * simd::kLanes;
using ForEachSought = std::array<double, kSoughtAtOnce>;

// Of T, scaled so that its eigenvalues lie between -1 and 1.
struct ScaledRow {
  double diagonal;
  double squared_link;  // to the row above
};

// How many eigenvalues lie above each x.
ForEachSought count_above(const std::vector<ScaledRow>& rows, const ForEachSought& x) {
  ForEachSought pivots;
  pivots.fill(INFINITY);
  ForEachSought counts{};
  for (const ScaledRow row : rows) {
    for (int i = 0; i < kSoughtAtOnce; ++i) {
      pivots[i] = row.diagonal - x[i] - row.squared_link / pivots[i];
      counts[i] += pivots[i] >= 0 ? 1.0 : 0.0;
    }
  }
  return counts;
}

// The eigenvalues number `first` and on, counted from the largest.
ForEachSought bisect(const std::vector<ScaledRow>& rows, Index first) {
  constexpr double kLastStep = 0x1p-56;
  ForEachSought x{};
  for (double step = 0.5; step >= kLastStep; step /= 2) {
    const ForEachSought above = count_above(rows, x);
    for (int i = 0; i < kSoughtAtOnce; ++i) x[i] += above[i] > first + i ? step : -step;
  }
  return x;
}

}  // namespace

std::vector<double> TridiagonalForm::eigenvalues(const Cpu& cpu) const {
  const Index side = std::ssize(diagonal);
  const auto link = [&](Index row) { return row > 0 && row < side ? below[row - 1] : 0; };
  double bound = 0;  // on the eigenvalues' magnitudes, by Gershgorin's theorem
  for (Index row = 0; row < side; ++row) {
    const double reach = std::abs(diagonal[row]) + std::abs(link(row)) + std::abs(link(row + 1));
    if (!std::isfinite(reach))
      throw std::runtime_error("a spectrum could not be found; are the values finite?");
    bound = std::max(bound, reach);
  }
  std::vector<double> values(side);
  if (bound <= kTooSmallToScale) return values;

  // With no link exactly 0, a pivot of 0 makes the next one infinite, and never a NaN.
  constexpr double kLeastSquare = 1e-200;
  const double scale = unit_scale(bound);
  std::vector<ScaledRow> rows;
  for (Index row = 0; row < side; ++row) {
    const double never_minus_zero = diagonal[row] * scale + 0.0;
    rows.push_back({never_minus_zero, std::pow(link(row) * scale, 2) + kLeastSquare});
  }

  cpu.parallel_for(ceil_div(side, kSoughtAtOnce), 2, [&](Share share) {
    for (Index group = share.begin; group < share.end; ++group) {
      const Index first = group * kSoughtAtOnce;
      const ForEachSought found = bisect(rows, first);
      for (Index i = first; i < std::min(first + kSoughtAtOnce, side); ++i)
        values[i] = found[i - first] / scale;
    }
  });
  return values;
}

}  // namespace slender::kernels
