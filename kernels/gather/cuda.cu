// One block per row of the batch, four values per thread where the width allows. A batch is small,
// so the time goes to three dependent reads: the cursor, the row's number, the row.
#include "kernels/gather/gather.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {
namespace {

constexpr int kThreads = 256;

template <class Sample, int N>
__global__ void __launch_bounds__(kThreads) gather(Gather op) {
  const Index batch = op.cursor != nullptr ? take_turn(op.cursor) % op.batches : 0;
  const Index row = blockIdx.x;
  const Index pick = op.order[batch * op.rows + row];
  const Sample* source = static_cast<const Sample*>(op.samples) + pick * op.width;
  for (int j = N * static_cast<int>(threadIdx.x); j < op.width; j += N * kThreads) {
    const Pack<N, Sample> sample = load_pack<N>(source + j);
    const Pack<N> mean = load_pack<N>(op.means + j);
    Pack<N> value = load_pack<N>(op.scales + j);
#pragma unroll
    for (int i = 0; i < N; ++i) value[i] *= static_cast<float>(sample[i]) - mean[i];
    store_pack(op.out + row * op.width + j, value);
  }
  if (threadIdx.x == 0) op.out_labels[row] = op.labels[pick];
}

template <class Sample>
auto kernel_for(int width) {
  return width % 4 == 0 ? gather<Sample, 4> : gather<Sample, 1>;
}

}  // namespace

void Gather::run(Cuda& cuda) const {
  cuda.launch(samples_are_bytes ? kernel_for<std::uint8_t>(width) : kernel_for<float>(width),
              {static_cast<unsigned>(rows), kThreads, kTurnSharedBytes}, *this);
}

}  // namespace slender::kernels
