// A call costs the CPU nothing, so it has nothing to gain by fusing.
#include "kernels/runtime/cpu.hpp"

#include "kernels/dense/dense.hpp"

namespace slender::kernels {

void Dense::run(Cpu& cpu) const {
  Affine{shape, x, weights, nullptr, product}.run(cpu);
  batchnorm.run(cpu);
}

void DenseBackward::run(Cpu& cpu) const { run_in_parts(cpu); }

}  // namespace slender::kernels
