// Each thread updates four parameters per turn of a grid-stride loop, with 16-byte accesses. Bound
// by memory: 28 bytes a parameter.
#include "kernels/adamw/adamw.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {
namespace {

__global__ void adamw(AdamW op) {
  const AdamW::Factors step = op.factors(take_turn(op.steps));
  for (Index first = 4 * grid_thread(); first < op.count; first += 4 * grid_threads()) {
    const Pack<4> gradient = load_pack<4>(op.gradients + first);
    Pack<4> parameter = load_pack<4>(op.parameters + first);
    Pack<4> mean = load_pack<4>(op.means + first);
    Pack<4> variance = load_pack<4>(op.variances + first);
#pragma unroll
    for (int i = 0; i < 4; ++i) op.update(step, gradient[i], parameter[i], mean[i], variance[i]);
    store_pack(op.parameters + first, parameter);
    store_pack(op.means + first, mean);
    store_pack(op.variances + first, variance);
  }
}

}  // namespace

void AdamW::run(Cuda& cuda) const {
  cuda.launch(adamw, cuda.spread_over(count / 4, kTurnSharedBytes), *this);
}

}  // namespace slender::kernels
