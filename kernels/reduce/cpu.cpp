// Each task reduces a strip of neighbouring columns, or a piece of one run of values. Totals are
// float64, so that long sums stay accurate. Their order does not depend on the thread count.
#include "kernels/runtime/cpu.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "kernels/reduce/reduce.hpp"
#include "kernels/runtime/combine.hpp"

namespace slender::kernels {
namespace {

constexpr Index kStrip = 64;

template <class Combine>
void total_columns(const float* row, Index rows, Index row_step, Index width, Combine combine,
                   double* totals) {
  std::copy_n(row, width, totals);
  for (Index i = 1; i < rows; ++i) {
    row += row_step;
    for (Index j = 0; j < width; ++j) totals[j] = combine(totals[j], double{row[j]});
  }
}

template <class Combine>
void reduce_strips(const Cpu& cpu, const Reduce& op, Combine combine) {
  const Index strips = ceil_div(op.inner, kStrip);
  const Index grain = Cpu::kGrain / (op.length * std::min(op.inner, kStrip));
  cpu.parallel_for(op.outer * strips, grain, [&](Share share) {
    for (Index task = share.begin; task < share.end; ++task) {
      const Index group = task / strips;
      const Index first = task % strips * kStrip;
      const Index width = std::min(kStrip, op.inner - first);
      double totals[kStrip];
      total_columns(op.x + group * op.length * op.inner + first, op.length, op.inner, width,
                    combine, totals);
      float* out = op.out + group * op.inner + first;
      for (Index j = 0; j < width; ++j) out[j] = static_cast<float>(totals[j] * op.scale);
    }
  });
}

// Combines the two halves, and then the halves of that. Fixed counts keep it all in registers.
template <std::size_t Count, class Combine>
double total_by_halves(const std::array<double, Count>& totals, Combine combine) {
  if constexpr (Count == 1) {
    return totals[0];
  } else {
    std::array<double, Count / 2> half;
    for (std::size_t j = 0; j < Count / 2; ++j) half[j] = combine(totals[j], totals[Count / 2 + j]);
    return total_by_halves(half, combine);
  }
}

// With a single total, each step would wait for the one before. So the run is read as a matrix.
template <class Combine>
[[gnu::flatten]] double total_of_run(const float* run, Index length, Combine combine) {
  constexpr Index kTotals = 32;
  const auto one_by_one = [&](Index first, double total) {
    for (Index j = first; j < length; ++j) total = combine(total, double{run[j]});
    return total;
  };
  const Index rows = length / kTotals;
  if (rows == 0) return one_by_one(1, run[0]);
  std::array<double, kTotals> totals;
  total_columns(run, rows, kTotals, kTotals, combine, totals.data());
  return one_by_one(rows * kTotals, total_by_halves(totals, combine));
}

template <class Combine>
void reduce_runs(Cpu& cpu, const Reduce& op, Combine combine) {
  constexpr Index kPiece = 4 * Cpu::kGrain;
  if (op.length <= kPiece) {
    return cpu.parallel_for(op.outer, kPiece / op.length, [&](Share share) {
      for (Index run = share.begin; run < share.end; ++run) {
        const double total = total_of_run(op.x + run * op.length, op.length, combine);
        op.out[run] = static_cast<float>(total * op.scale);
      }
    });
  }
  const Index pieces = ceil_div(op.length, kPiece);
  const auto totals = cpu.allocate<double>(op.outer * pieces);
  cpu.parallel_for(op.outer * pieces, 1, [&](Share share) {
    for (Index task = share.begin; task < share.end; ++task) {
      const Index first = task % pieces * kPiece;
      totals.get()[task] = total_of_run(op.x + task / pieces * op.length + first,
                                        std::min(kPiece, op.length - first), combine);
    }
  });
  for (Index run = 0; run < op.outer; ++run) {
    const double* own = totals.get() + run * pieces;
    op.out[run] =
        static_cast<float>(std::accumulate(own + 1, own + pieces, own[0], combine) * op.scale);
  }
}

template <class Combine>
void reduce(Cpu& cpu, const Reduce& op, Combine combine) {
  if (op.inner == 1) return reduce_runs(cpu, op, combine);
  reduce_strips(cpu, op, combine);
}

}  // namespace

void Reduce::run(Cpu& cpu) const {
  if (kind == Kind::sum) return reduce(cpu, *this, Plus{});
  reduce(cpu, *this, Larger{});
}

}  // namespace slender::kernels
