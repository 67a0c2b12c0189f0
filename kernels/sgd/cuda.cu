// Laid out like AdamW, and bound by memory: 20 bytes a parameter.
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"
#include "kernels/sgd/sgd.hpp"

namespace slender::kernels {
namespace {

__global__ void sgd(Sgd op) {
  const float rate = *op.learning_rate;
  for (Index first = 4 * grid_thread(); first < op.count; first += 4 * grid_threads()) {
    const Pack<4> gradient = load_pack<4>(op.gradients + first);
    Pack<4> parameter = load_pack<4>(op.parameters + first);
    Pack<4> velocity = load_pack<4>(op.velocities + first);
#pragma unroll
    for (int i = 0; i < 4; ++i) op.update(rate, gradient[i], parameter[i], velocity[i]);
    store_pack(op.parameters + first, parameter);
    store_pack(op.velocities + first, velocity);
  }
}

}  // namespace

void Sgd::run(Cuda& cuda) const { cuda.launch(sgd, cuda.spread_over(count / 4), *this); }

}  // namespace slender::kernels
