// Walks the output in runs along the innermost axis. The function and the operands' steps become
// constants, so that each run is a plain loop for the compiler to vectorise.
#include "kernels/runtime/cpu.hpp"

#include <algorithm>

#include "kernels/elementwise/elementwise.hpp"

namespace slender::kernels {
namespace {

template <Function F, int StepA, int StepB>
void apply_to_run(Formula formula, const float* a, const float* b, float* out, Index count) {
  formula.function = F;
  SLENDER_VECTORISE
  for (Index i = 0; i < count; ++i) out[i] = formula(a[i * StepA], b[i * StepB]);
}

template <Function F = kLastFunction>
auto loop_for(Function function, const Axis& inner) {
  if constexpr (F != Function{}) {
    if (function != F) return loop_for<Function{static_cast<int>(F) - 1}>(function, inner);
  }
  if (inner.a_step == 0) return inner.b_step == 0 ? apply_to_run<F, 0, 0> : apply_to_run<F, 0, 1>;
  return inner.b_step == 0 ? apply_to_run<F, 1, 0> : apply_to_run<F, 1, 1>;
}

}  // namespace

void Elementwise::run(Cpu& cpu) const {
  const auto loop = loop_for(formula.function, axes[0]);
  cpu.parallel_for(count, 4 * Cpu::kGrain, [&](Share share) {
    for (Index i = share.begin; i < share.end;) {
      const Index length = std::min(share.end - i, axes[0].extent - i % axes[0].extent);
      const Offsets at = locate(i);
      loop(formula, a + at.a, b + at.b, out + i, length);
      i += length;
    }
  });
}

}  // namespace slender::kernels
