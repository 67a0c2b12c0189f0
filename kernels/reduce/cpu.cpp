// Each task reduces a strip of neighbouring columns, in float64 so that long sums stay accurate.
#include "kernels/runtime/cpu.hpp"

#include <algorithm>

#include "kernels/reduce/reduce.hpp"
#include "kernels/runtime/combine.hpp"

namespace slender::kernels {
namespace {

constexpr Index kStrip = 64;

template <class Combine>
void reduce(const Cpu& cpu, const Reduce& op, Combine combine) {
  const Index strips = ceil_div(op.inner, kStrip);
  const Index grain = Cpu::kGrain / (op.length * std::min(op.inner, kStrip));
  cpu.parallel_for(op.outer * strips, grain, [&](Share share) {
    for (Index task = share.begin; task < share.end; ++task) {
      const Index group = task / strips;
      const Index first = task % strips * kStrip;
      const Index width = std::min(kStrip, op.inner - first);
      const float* row = op.x + group * op.length * op.inner + first;
      double totals[kStrip];
      std::copy_n(row, width, totals);
      for (Index i = 1; i < op.length; ++i) {
        row += op.inner;
        for (Index j = 0; j < width; ++j) totals[j] = combine(totals[j], double{row[j]});
      }
      float* out = op.out + group * op.inner + first;
      for (Index j = 0; j < width; ++j) out[j] = static_cast<float>(totals[j] * op.scale);
    }
  });
}

}  // namespace

void Reduce::run(Cpu& cpu) const {
  if (kind == Kind::sum) return reduce(cpu, *this, Plus{});
  reduce(cpu, *this, Larger{});
}

}  // namespace slender::kernels
