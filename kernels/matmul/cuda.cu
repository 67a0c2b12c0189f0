// Dense products are cuBLAS's. It is column-major, and a row-major matrix read column-major is its
// transpose, so asking it for b^T a^T leaves c in place.
#include <cublas_v2.h>

#include "kernels/matmul/matmul.hpp"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {
namespace {

cublasComputeType_t compute_type(Precision precision) {
  if (precision == Precision::tf32) return CUBLAS_COMPUTE_32F_FAST_TF32;
  return precision == Precision::bf16 ? CUBLAS_COMPUTE_32F_FAST_16BF : CUBLAS_COMPUTE_32F;
}

}  // namespace

void Matmul::run(Cuda& cuda) const {
  const float one = 1;
  const float zero = 0;
  SLENDER_CHECK(cublasGemmEx(cuda.blas(), b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                             a_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, n, m, k, &one, b, CUDA_R_32F,
                             b_transposed ? k : n, a, CUDA_R_32F, a_transposed ? m : k, &zero, c,
                             CUDA_R_32F, n, compute_type(cuda.precisions.dense),
                             CUBLAS_GEMM_DEFAULT));
}

}  // namespace slender::kernels
