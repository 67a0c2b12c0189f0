// Each thread turns one Philox call into four normal values. Bound by the arithmetic.
#include "kernels/random/random.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {
namespace {

__global__ void random_normal(RandomNormal op) {
  const RandomSequence sequence = op.random.at(take_turn(op.random.counter));
  for (Index first = 4 * grid_thread(); first < op.count; first += 4 * grid_threads()) {
    const RandomWords source = sequence.words(first / 4);
    Pack<4> values;
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
      const float radius = sqrtf(-2 * logf(unit_uniform(source.word[i])));
      const float half_turns = 2 * unit_uniform(source.word[i + 1]);
      values[i] = radius * cospif(half_turns);
      values[i + 1] = radius * sinpif(half_turns);
    }
    store_pack(op.out + first, values, op.count - first);
  }
}

}  // namespace

void RandomNormal::run(Cuda& cuda) const {
  cuda.launch(random_normal, cuda.spread_over(ceil_div(count, 4), kTurnSharedBytes), *this);
}

}  // namespace slender::kernels
