// Both directions take two passes: threads summarise slabs of rows, the summaries are merged in
// order, and threads write their rows. Vectors run along the channels. Slabs have a fixed size, so
// the result does not depend on the thread count.
#include "kernels/runtime/cpu.hpp"

#include <algorithm>

#include "kernels/batchnorm/batchnorm.hpp"
#include "kernels/dropout/dropout.hpp"

// The kernels' structs are passed by value here, or the compiler must assume that a store to an
// output changes them.
namespace slender::kernels {
namespace {

constexpr Index kSlabRows = 64;

// Calls body(slab, first_row, end_row, worker).
template <class Body>
void for_each_slab(const Cpu& cpu, const Normalisation& norm, const Body& body) {
  const Index grain = Cpu::kGrain / (kSlabRows * norm.channels);
  cpu.parallel_for(ceil_div(norm.rows, kSlabRows), grain, [&](Share share) {
    for (Index slab = share.begin; slab < share.end; ++slab) {
      body(slab, slab * kSlabRows, std::min(norm.rows, (slab + 1) * kSlabRows), share.worker);
    }
  });
}

void summarise(const Normalisation norm, Index first, Index end, float* scratch,
               const PartMoments parts, Index slab) {
  const int channels = norm.channels;
  const float* pivots = norm.x + first * channels;
  float* sums = scratch;
  float* squares = scratch + channels;
  std::fill_n(scratch, 2 * channels, 0.0F);
  for (Index row = first; row < end; ++row) {
    SLENDER_VECTORISE
    for (int c = 0; c < channels; ++c) {
      const float offset = norm.x[row * channels + c] - pivots[c];
      sums[c] += offset;
      squares[c] += offset * offset;
    }
  }
  const auto count = static_cast<float>(end - first);
  SLENDER_VECTORISE
  for (int c = 0; c < channels; ++c) {
    parts.set(slab, c, Moments::about(pivots[c], count, sums[c], squares[c]));
  }
}

// Pairwise, into part 0.
void merge(const PartMoments parts) {
  for (int gap = 1; gap < parts.parts; gap *= 2) {
    for (int part = 0; part + gap < parts.parts; part += 2 * gap) {
      SLENDER_VECTORISE
      for (int c = 0; c < parts.channels; ++c) {
        parts.set(part, c, parts.get(part, c) + parts.get(part + gap, c));
      }
    }
  }
}

void normalise(const Normalisation norm, float* y, Index first, Index end) {
  for (Index at = first * norm.channels; at < end * norm.channels; at += norm.channels) {
    SLENDER_VECTORISE
    for (int c = 0; c < norm.channels; ++c) {
      const float value = norm.channel(c)(norm.x[at + c]);
      y[at + c] = norm.relu ? relu(value) : value;
    }
  }
}

template <bool Dropped>
[[gnu::always_inline]] inline float gradient_at(const BatchNormBackward& op, Index at, int c) {
  const float output = Dropped ? op.y[at + c] : op.norm.channel(c)(op.norm.x[at + c]);
  return op.through_activation(op.dy[at + c], output);
}

template <bool Dropped>
void sum_gradients(const BatchNormBackward op, Index first, Index end, float* sums) {
  const int channels = op.norm.channels;
  std::fill_n(sums, 2 * channels, 0.0F);
  for (Index at = first * channels; at < end * channels; at += channels) {
    SLENDER_VECTORISE
    for (int c = 0; c < channels; ++c) {
      const float g = gradient_at<Dropped>(op, at, c);
      sums[c] += g * op.norm.channel(c).standardise(op.norm.x[at + c]);
      sums[channels + c] += g;
    }
  }
}

template <bool Dropped>
void write_input_gradient(const BatchNormBackward op, Index first, Index end) {
  const int channels = op.norm.channels;
  for (Index at = first * channels; at < end * channels; at += channels) {
    SLENDER_VECTORISE
    for (int c = 0; c < channels; ++c) {
      op.dx[at + c] =
          op.input_gradient(op.norm.channel(c), op.norm.x[at + c], gradient_at<Dropped>(op, at, c),
                            op.dgammas[c], op.dbetas[c]);
    }
  }
}

}  // namespace

void BatchNorm::run(Cpu& cpu) const {
  if (norm.batch_statistics) {
    const auto slabs = static_cast<int>(ceil_div(norm.rows, kSlabRows));
    const auto memory = cpu.allocate<float>(PartMoments::floats(slabs, norm.channels));
    const PartMoments parts{memory.get(), slabs, norm.channels};
    for_each_slab(cpu, norm, [&](Index slab, Index first, Index end, int worker) {
      summarise(norm, first, end, cpu.scratch(worker, Index{2} * norm.channels), parts, slab);
    });
    merge(parts);
    for (int c = 0; c < norm.channels; ++c) settle(c, parts.get(0, c));
  } else {
    for (int c = 0; c < norm.channels; ++c) settle(c, {});
  }

  const bool dropped = norm.dropout_rate > 0;
  const DropoutMask mask(norm.dropout_rate, random.at(dropped ? random.counter->take_turn() : 0));
  for_each_slab(cpu, norm, [&](Index /*slab*/, Index first, Index end, int /*worker*/) {
    normalise(norm, y, first, end);
    if (dropped) mask.apply(y, y, first * norm.channels, end * norm.channels);
  });
}

void BatchNormBackward::run(Cpu& cpu) const {
  const bool dropped = norm.dropout_rate > 0;
  const Index slabs = ceil_div(norm.rows, kSlabRows);
  const Index width = Index{2} * norm.channels;
  const auto memory = cpu.allocate<float>(slabs * width);
  float* sums = memory.get();
  for_each_slab(cpu, norm, [&](Index slab, Index first, Index end, int /*worker*/) {
    (dropped ? sum_gradients<true> : sum_gradients<false>)(*this, first, end, sums + slab * width);
  });
  for (Index slab = 1; slab < slabs; ++slab) {
    for (Index i = 0; i < width; ++i) sums[i] += sums[slab * width + i];
  }
  std::copy_n(sums, norm.channels, dgammas);
  std::copy_n(sums + norm.channels, norm.channels, dbetas);

  for_each_slab(cpu, norm, [&](Index /*slab*/, Index first, Index end, int /*worker*/) {
    (dropped ? write_input_gradient<true> : write_input_gradient<false>)(*this, first, end);
  });
}

}  // namespace slender::kernels
