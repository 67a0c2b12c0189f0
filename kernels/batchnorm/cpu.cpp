// Both directions take two passes: threads summarise slabs of rows, the summaries are merged in
// order, and threads write their rows. Vectors run along the channels. Slabs have a fixed size, so
// the result does not depend on the thread count.
#include "kernels/runtime/cpu.hpp"

#include <algorithm>

#include "kernels/batchnorm/batchnorm.hpp"
#include "kernels/dropout/dropout.hpp"
#include "kernels/runtime/simd.hpp"

// The kernels' structs are passed by value here, or the compiler must assume that a store to an
// output changes them.
namespace slender::kernels {
namespace {

constexpr Index kSlabRows = 64;

// Calls body(slab, first_row, end_row).
template <class Body>
void for_each_slab(const Cpu& cpu, const Normalisation& norm, const Body& body) {
  const Index grain = Cpu::kGrain / (kSlabRows * norm.channels);
  cpu.parallel_for(ceil_div(norm.rows, kSlabRows), grain, [&](Share share) {
    for (Index slab = share.begin; slab < share.end; ++slab) {
      body(slab, slab * kSlabRows, std::min(norm.rows, (slab + 1) * kSlabRows));
    }
  });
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
      y[at + c] = norm.activate(norm.channel(c)(norm.x[at + c]));
    }
  }
}

void normalise_and_pool(const Normalisation norm, float* y, Share squares) {
  const Index right = norm.channels;
  const Index below = right * norm.pool.width;
  for (auto number = static_cast<int>(squares.begin); number < squares.end; ++number) {
    const Squares::Square square = norm.pool[number];
    if (!square.whole()) continue;
    const float* x = norm.x + square.corner * right;
    float* out = y + square.pooled * right;
    float* picked = norm.pool.picked != nullptr ? norm.pool.picked + square.pooled * right : out;
    SLENDER_VECTORISE
    for (int c = 0; c < norm.channels; ++c) {
      const ChannelNorm channel = norm.channel(c);
      const float winner = channel.pick(x[c], x[right + c], x[below + c], x[below + right + c]);
      picked[c] = winner;
      out[c] = norm.activate(channel(winner));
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

void write_pooled_input_gradient(const BatchNormBackward op, Share squares) {
  const Normalisation& norm = op.norm;
  const Index steps[4] = {0, norm.channels, Index{norm.channels} * norm.pool.width,
                          norm.channels * (norm.pool.width + Index{1})};
  for (auto number = static_cast<int>(squares.begin); number < squares.end; ++number) {
    const Squares::Square square = norm.pool[number];
    const float* x = norm.x + square.corner * norm.channels;
    float* dx = op.dx + square.corner * norm.channels;
    if (!square.whole()) {
      for (int k = 0; k < square.rows * square.columns; ++k) {
        const Index at = steps[k * square.rows];
        for (int c = 0; c < norm.channels; ++c) {
          dx[at + c] =
              op.input_gradient(norm.channel(c), x[at + c], 0, op.dgammas[c], op.dbetas[c]);
        }
      }
      continue;
    }
    const Index pooled = square.pooled * norm.channels;
    SLENDER_VECTORISE
    for (int c = 0; c < norm.channels; ++c) {
      float values[4] = {x[c], x[steps[1] + c], x[steps[2] + c], x[steps[3] + c]};
      op.square_gradient(norm.channel(c), values, norm.pool.picked[pooled + c], op.dy[pooled + c],
                         op.dgammas[c], op.dbetas[c]);
      for (int k = 0; k < 4; ++k) dx[steps[k] + c] = values[k];
    }
  }
}

}  // namespace

void PartMoments::summarise(Index part, const float* rows, Index count) const {
  const int width = channels;
  for (int first = 0; first < width; first += simd::kLanes) {
    const int lanes = std::min(simd::kLanes, width - first);
    const simd::Floats pivot = simd::load(rows + first, lanes);
    simd::Floats sum{};
    simd::Floats squares{};
    for (Index row = 0; row < count; ++row) {
      const simd::Floats offset = simd::load(rows + row * width + first, lanes) - pivot;
      sum += offset;
      squares += offset * offset;
    }
    for (int i = 0; i < lanes; ++i)
      set(part, first + i, Moments::about(pivot[i], static_cast<float>(count), sum[i], squares[i]));
  }
}

void BatchNorm::run(Cpu& cpu) const {
  if (norm.batch_statistics) {
    OwnedMoments moments{nullptr, known};
    if (known.data == nullptr) {
      moments = OwnedMoments::allocate(cpu, static_cast<int>(ceil_div(norm.rows, kSlabRows)),
                                       norm.channels);
      for_each_slab(cpu, norm, [&](Index slab, Index first, Index end) {
        moments.parts.summarise(slab, norm.x + first * norm.channels, end - first);
      });
    }
    merge(moments.parts);
    for (int c = 0; c < norm.channels; ++c) settle(c, moments.parts.get(0, c));
  } else {
    for (int c = 0; c < norm.channels; ++c) settle(c, {});
  }

  if (norm.pool.images > 0) {
    return cpu.parallel_for(norm.pool.count(), Cpu::kGrain / norm.channels,
                            [&](Share share) { normalise_and_pool(norm, y, share); });
  }
  const bool dropped = norm.dropout_rate > 0;
  const DropoutMask mask(norm.dropout_rate, random.at(dropped ? random.counter->take_turn() : 0));
  for_each_slab(cpu, norm, [&](Index /*slab*/, Index first, Index end) {
    normalise(norm, y, first, end);
    if (dropped) mask.apply(y, y, first * norm.channels, end * norm.channels);
  });
}

void BatchNormBackward::run(Cpu& cpu) const {
  const bool dropped = norm.dropout_rate > 0;
  const BatchNormBackward over = summed();
  const Index slabs = ceil_div(over.norm.rows, kSlabRows);
  const Index width = Index{2} * norm.channels;
  const auto memory = cpu.allocate<float>(slabs * width);
  float* sums = memory.get();
  for_each_slab(cpu, over.norm, [&](Index slab, Index first, Index end) {
    (dropped ? sum_gradients<true> : sum_gradients<false>)(over, first, end, sums + slab * width);
  });
  for (Index slab = 1; slab < slabs; ++slab) {
    for (Index i = 0; i < width; ++i) sums[i] += sums[slab * width + i];
  }
  std::copy_n(sums, norm.channels, dgammas);
  std::copy_n(sums + norm.channels, norm.channels, dbetas);
  if (norm.pool.images > 0) {
    return cpu.parallel_for(norm.pool.count(), Cpu::kGrain / norm.channels,
                            [&](Share share) { write_pooled_input_gradient(*this, share); });
  }

  for_each_slab(cpu, norm, [&](Index /*slab*/, Index first, Index end) {
    (dropped ? write_input_gradient<true> : write_input_gradient<false>)(*this, first, end);
  });
}

}  // namespace slender::kernels
