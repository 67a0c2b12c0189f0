#include "kernels/runtime/cuda.hpp"

namespace slender {
namespace {

__global__ void probe() {}

}  // namespace

int compiled_architecture() {
  cudaFuncAttributes attributes{};
  SLENDER_CHECK(cudaFuncGetAttributes(&attributes, probe));
  return attributes.ptxVersion;
}

}  // namespace slender
