#include "kernels/runtime/cpu.hpp"

#include "kernels/one_hot/one_hot.hpp"

namespace slender::kernels {

void OneHot::run(Cpu& cpu) const {
  cpu.parallel_for(rows * classes, Cpu::kGrain, [&](Share share) {
    for (Index i = share.begin; i < share.end; ++i) out[i] = element(i);
  });
}

}  // namespace slender::kernels
