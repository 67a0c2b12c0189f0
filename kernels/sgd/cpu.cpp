#include "kernels/runtime/cpu.hpp"

#include "kernels/sgd/sgd.hpp"

namespace slender::kernels {

void Sgd::run(Cpu& cpu) const {
  cpu.parallel_for(count, Cpu::kGrain, [&](Share share) {
    const Sgd op = *this;  // or its constants might alias the buffers
    const float rate = *learning_rate;
    SLENDER_VECTORISE
    for (Index i = share.begin; i < share.end; ++i) {
      op.update(rate, op.gradients[i], op.parameters[i], op.velocities[i]);
    }
  });
}

}  // namespace slender::kernels
