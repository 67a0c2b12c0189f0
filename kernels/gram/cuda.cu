// Two kernels, bound by memory, prepare float64 slices; cuBLAS's products of them take the time.
#include <cublas_v2.h>

#include <algorithm>

#include "kernels/gram/gram.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {
namespace {

constexpr int kThreads = 256;

// threadIdx.x runs along the columns and threadIdx.y down the rows.
__global__ void __launch_bounds__(kThreads) gram_scalings(Gram op) {
  const Index column = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  double sum = 0;
  double squares = 0;
#pragma unroll 4
  for (Index row = threadIdx.y; column < op.x.columns && row < op.x.rows; row += blockDim.y) {
    const double offset = op.x.at(row, column) - op.x.at(0, column);
    sum += offset;
    squares += offset * offset;
  }
  sum = column_reduce(sum);
  squares = column_reduce(squares);
  if (column < op.x.columns && threadIdx.y == 0)
    op.column_scalings[column] = op.scaling(column, sum, squares);
}

// Row-major, as x is.
__global__ void gram_slice(Gram op, Index first_row, Index first_column, Index width, Index count,
                           double* slice) {
  for (Index at = grid_thread(); at < count; at += grid_threads()) {
    slice[at] = op.element(op.column_scalings, first_row + at / width, first_column + at % width);
  }
}

}  // namespace

void Gram::run(Cuda& cuda) const {
  constexpr int kSlice = 8192;
  const int size = side();
  const int columns = x.columns;
  const auto result = cuda.allocate<double>(Index{size} * size);
  const auto scalings = cuda.allocate<ColumnScaling>(columns);
  const Gram on_device{x, standardise, result.get(), scalings.get()};
  const dim3 block = column_block(columns, kWarpSize, kThreads);
  cuda.launch(gram_scalings, {ceil_div(columns, block.x), block, kThreads * sizeof(double)},
              on_device);

  const auto slice = cuda.allocate<double>(Index{size} * std::min(kSlice, length()));
  for (Index first = 0; first < length(); first += kSlice) {
    const auto depth = static_cast<int>(std::min<Index>(kSlice, length() - first));
    const int width = wide() ? depth : size;
    cuda.launch(gram_slice, cuda.spread_over(Index{size} * depth), on_device, wide() ? 0 : first,
                wide() ? first : 0, Index{width}, Index{size} * depth, slice.get());
    const double one = 1;
    const double earlier = first > 0 ? 1 : 0;
    SLENDER_CHECK(cublasDgemm(
        cuda.blas(), wide() ? CUBLAS_OP_T : CUBLAS_OP_N, wide() ? CUBLAS_OP_N : CUBLAS_OP_T, size,
        size, depth, &one, slice.get(), width, slice.get(), width, &earlier, result.get(), size));
  }
  cuda.copy(gram, result.get(), sizeof(double) * size * size, Backend::Copy::to_host);
  cuda.copy(column_scalings, scalings.get(), sizeof(ColumnScaling) * columns,
            Backend::Copy::to_host);
}

}  // namespace slender::kernels
