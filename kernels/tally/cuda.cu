// One block, a thread per row. The launch is the cost.
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"
#include "kernels/tally/tally.hpp"

namespace slender::kernels {
namespace {

constexpr int kThreads = 128;

__global__ void __launch_bounds__(kThreads) tally(Tally op) {
  const int right = block_reduce(op.right_answers(static_cast<int>(threadIdx.x), kThreads));
  if (threadIdx.x == 0) op.append(right);
}

}  // namespace

void Tally::run(Cuda& cuda) const {
  cuda.launch(tally, {1, kThreads, kThreads / kWarpSize * sizeof(int)}, *this);
}

}  // namespace slender::kernels
