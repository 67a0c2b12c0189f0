// Batch norm's forward pass, on the layout of slabs.cuh.
//
// A dense layer's batch is one slab, and takes one launch: each block finds its channels' moments
// and goes on to write them. An image batch takes three, for the slabs' moments, their merge and
// the output. Those are bound by memory, at two reads and a write per element.
#include "kernels/batchnorm/slabs.cuh"
#include "kernels/dropout/dropout.hpp"

namespace slender::kernels {
namespace {

// The moments of this block's rows. Each thread pivots on the first value that it meets.
template <int N>
__device__ PerChannel<N, Moments> slab_moments(const Normalisation& norm, const SlabThread<N>& me) {
  const auto load_row = [&](Index row) {
    return load_pack<N>(norm.x + row * norm.channels + me.channel);
  };
  const Pack<N> pivot = me.first_row < me.end_row ? load_row(me.first_row) : Pack<N>{};
  Pack<N> sum{};
  Pack<N> squares{};
  float count = 0;
#pragma unroll 4
  for (Index row = me.first_row; row < me.end_row; row += me.row_step) {
    const Pack<N> x = load_row(row);
    count += 1;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      sum[i] += x[i] - pivot[i];
      squares[i] += (x[i] - pivot[i]) * (x[i] - pivot[i]);
    }
  }
  PerChannel<N, Moments> own;
#pragma unroll
  for (int i = 0; i < N; ++i) own[i] = Moments::about(pivot[i], count, sum[i], squares[i]);
  return column_reduce(own);
}

template <int N>
__device__ void write_output(const BatchNorm& op, const SlabThread<N>& me) {
  const Normalisation& norm = op.norm;
  const bool dropped = norm.dropout_rate > 0;
  const DropoutMask mask(norm.dropout_rate,
                         op.random.at(dropped ? take_turn(op.random.counter) : 0));
  const PerChannel<N, ChannelNorm> channel = me.load(norm);
#pragma unroll 4
  for (Index row = me.first_row; row < me.end_row; row += me.row_step) {
    const Index at = row * norm.channels + me.channel;
    Pack<N> value = load_constant_pack<N>(norm.x + at);
#pragma unroll
    for (int i = 0; i < N; ++i) {
      value[i] = norm.relu ? relu(channel[i](value[i])) : channel[i](value[i]);
    }
    if (dropped) {
      const RandomWords source = mask.sequence.words(at / 4);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (N == 4 || i == at % 4) value[i % N] *= mask.factor(source.word[i]);
      }
    }
    store_pack(op.y + at, value);
  }
}

template <int N>
__global__ void __launch_bounds__(kSlabThreads) batchnorm_one_slab(BatchNorm op) {
  const SlabThread<N> me(op.norm.rows, op.norm.channels);
  const auto moments =
      op.norm.batch_statistics ? slab_moments(op.norm, me) : PerChannel<N, Moments>{};
  if (me.leads()) {
#pragma unroll
    for (int i = 0; i < N; ++i) op.settle(me.channel + i, moments[i]);
  }
  __syncthreads();  // the whole column reads what its leader settled
  write_output(op, me);
}

template <int N>
__global__ void __launch_bounds__(kSlabThreads)
    batchnorm_moments(Normalisation norm, PartMoments parts) {
  const SlabThread<N> me(norm.rows, norm.channels);
  const PerChannel<N, Moments> moments = slab_moments(norm, me);
  if (!me.leads()) return;
#pragma unroll
  for (int i = 0; i < N; ++i) parts.set(blockIdx.y, me.channel + i, moments[i]);
}

__global__ void __launch_bounds__(kSlabThreads) batchnorm_settle(BatchNorm op, PartMoments parts) {
  const SlabThread<1> me(parts.parts, op.norm.channels);
  Moments moments{};
#pragma unroll 4
  for (Index part = me.first_row; part < me.end_row; part += me.row_step) {
    moments = moments + parts.get(part, me.channel);
  }
  moments = column_reduce(moments);
  if (me.leads()) op.settle(me.channel, moments);
}

template <int N>
__global__ void __launch_bounds__(kSlabThreads) batchnorm_output(BatchNorm op) {
  write_output(op, SlabThread<N>(op.norm.rows, op.norm.channels));
}

template <int N>
void forward(Cuda& cuda, const BatchNorm& op) {
  const Normalisation& norm = op.norm;
  const LaunchShape shape = slab_shape<N>(cuda, norm.rows, norm.channels);
  if (shape.blocks.y == 1) return cuda.launch(batchnorm_one_slab<N>, shape, op);

  const auto memory = cuda.allocate<float>(PartMoments::floats(shape.blocks.y, norm.channels));
  PartMoments parts;
  if (norm.batch_statistics) {
    parts = {memory.get(), static_cast<int>(shape.blocks.y), norm.channels};
    cuda.launch(batchnorm_moments<N>, shape, norm, parts);
  }
  cuda.launch(batchnorm_settle, merge_shape(norm.channels), op, parts);
  cuda.launch(batchnorm_output<N>, shape, op);
}

}  // namespace

void BatchNorm::run(Cuda& cuda) const {
  (norm.channels % 4 == 0 ? forward<4> : forward<1>)(cuda, *this);
}

}  // namespace slender::kernels
