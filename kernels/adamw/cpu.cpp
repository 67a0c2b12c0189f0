#include "kernels/runtime/cpu.hpp"

#include "kernels/adamw/adamw.hpp"

namespace slender::kernels {

void AdamW::run(Cpu& cpu) const {
  const std::uint32_t steps_before = steps->take_turn();
  cpu.parallel_for(count, Cpu::kGrain, [&](Share share) {
    const AdamW op = *this;  // or its constants might alias the buffers
    const Factors step = op.factors(steps_before);
    SLENDER_VECTORISE
    for (Index i = share.begin; i < share.end; ++i) {
      op.update(step, op.gradients[i], op.parameters[i], op.means[i], op.variances[i]);
    }
  });
}

}  // namespace slender::kernels
