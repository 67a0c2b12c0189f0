// One thread per element.
#include "kernels/one_hot/one_hot.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {
namespace {

__global__ void one_hot(OneHot op) {
  for (Index i = grid_thread(); i < op.rows * op.classes; i += grid_threads()) {
    op.out[i] = op.element(i);
  }
}

}  // namespace

void OneHot::run(Cuda& cuda) const {
  cuda.launch(one_hot, cuda.spread_over(rows * classes), *this);
}

}  // namespace slender::kernels
