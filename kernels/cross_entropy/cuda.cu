// One warp per row, its lanes striding over the classes. At ten classes the launch is the cost.
#include <cmath>

#include "kernels/cross_entropy/cross_entropy.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {
namespace {

__global__ void cross_entropy(CrossEntropy op) {
  const float row_weight = 1 / static_cast<float>(op.rows);
  for (Index row = grid_thread() / kWarpSize; row < op.rows; row += grid_threads() / kWarpSize) {
    const float* logit = op.logits + row * op.classes;
    const int label = op.labels[row];

    float peak = -INFINITY;
    for (int j = lane_id(); j < op.classes; j += kWarpSize) peak = fmaxf(peak, logit[j]);
    peak = warp_reduce(peak, Larger{});

    float total = 0;
    for (int j = lane_id(); j < op.classes; j += kWarpSize) total += expf(logit[j] - peak);
    total = warp_reduce(total);

    for (int j = lane_id(); j < op.classes; j += kWarpSize) {
      const float probability = expf(logit[j] - peak) / total;
      op.gradient[row * op.classes + j] = (probability - (j == label ? 1.0F : 0.0F)) * row_weight;
    }
    if (lane_id() == 0) {
      const bool known = label >= 0 && label < op.classes;
      op.row_losses[row] = known ? logf(total) - (logit[label] - peak) : NAN;
    }
  }
}

}  // namespace

void CrossEntropy::run(Cuda& cuda) const {
  cuda.launch(cross_entropy, cuda.spread_over(Index{rows} * kWarpSize), *this);
}

}  // namespace slender::kernels
