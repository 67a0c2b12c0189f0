// Loading cuBLAS and cuSOLVER takes a tenth of a second and 250 MB, which a run on the CPU should
// not pay. So the engine links to these functions, and each passes its call on to the library's
// function of the same name. NVIDIA's headers check the signatures.
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

namespace {

void* found_or_throw(void* address) {
  if (address != nullptr) return address;
  throw std::runtime_error(fmt::format("cannot load NVIDIA's libraries: {}", dlerror()));
}

void* open_library(const char* name, int major_version) {
  return found_or_throw(dlopen(fmt::format("{}.so.{}", name, major_version).c_str(), RTLD_LAZY));
}

template <class Status, class... Arguments>
Status call_in(void* library, const char* name, Arguments... arguments) {
  using Function = Status (*)(Arguments...);
  return reinterpret_cast<Function>(found_or_throw(dlsym(library, name)))(arguments...);
}

void* blas_library() {
  static void* const library = open_library("libcublas", CUBLAS_VER_MAJOR);
  return library;
}

void* solver_library() {
  static void* const library = open_library("libcusolver", CUSOLVER_VER_MAJOR);
  return library;
}

cublasStatus_t in_blas(const char* name, auto... arguments) {
  return call_in<cublasStatus_t>(blas_library(), name, arguments...);
}

cusolverStatus_t in_solver(const char* name, auto... arguments) {
  return call_in<cusolverStatus_t>(solver_library(), name, arguments...);
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle) { return in_blas(__func__, handle); }
cublasStatus_t cublasDestroy(cublasHandle_t handle) { return in_blas(__func__, handle); }

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return in_blas(__func__, handle, stream);
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t bytes) {
  return in_blas(__func__, handle, workspace, bytes);
}

cublasStatus_t cublasDgemm(cublasHandle_t handle, cublasOperation_t a_operation,
                           cublasOperation_t b_operation, int m, int n, int k, const double* alpha,
                           const double* a, int a_step, const double* b, int b_step,
                           const double* beta, double* c, int c_step) {
  return in_blas(__func__, handle, a_operation, b_operation, m, n, k, alpha, a, a_step, b, b_step,
                 beta, c, c_step);
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_operation,
                            cublasOperation_t b_operation, int m, int n, int k, const void* alpha,
                            const void* a, cudaDataType a_type, int a_step, const void* b,
                            cudaDataType b_type, int b_step, const void* beta, void* c,
                            cudaDataType c_type, int c_step, cublasComputeType_t compute_type,
                            cublasGemmAlgo_t algorithm) {
  return in_blas(__func__, handle, a_operation, b_operation, m, n, k, alpha, a, a_type, a_step, b,
                 b_type, b_step, beta, c, c_type, c_step, compute_type, algorithm);
}

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, int m,
    int n, int k, const void* alpha, const void* a, cudaDataType a_type, int a_step,
    long long a_size, const void* b, cudaDataType b_type, int b_step, long long b_size,
    const void* beta, void* c, cudaDataType c_type, int c_step, long long c_size, int batches,
    cublasComputeType_t compute_type, cublasGemmAlgo_t algorithm) {
  return in_blas(__func__, handle, a_operation, b_operation, m, n, k, alpha, a, a_type, a_step,
                 a_size, b, b_type, b_step, b_size, beta, c, c_type, c_step, c_size, batches,
                 compute_type, algorithm);
}

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  return in_solver(__func__, handle);
}
cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
  return in_solver(__func__, handle);
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
  return in_solver(__func__, handle, stream);
}

cusolverStatus_t cusolverDnDsyevd_bufferSize(cusolverDnHandle_t handle, cusolverEigMode_t mode,
                                             cublasFillMode_t triangle, int side, const double* a,
                                             int a_step, const double* values, int* work_size) {
  return in_solver(__func__, handle, mode, triangle, side, a, a_step, values, work_size);
}

cusolverStatus_t cusolverDnDsyevd(cusolverDnHandle_t handle, cusolverEigMode_t mode,
                                  cublasFillMode_t triangle, int side, double* a, int a_step,
                                  double* values, double* work, int work_size, int* info) {
  return in_solver(__func__, handle, mode, triangle, side, a, a_step, values, work, work_size,
                   info);
}

}  // extern "C"
