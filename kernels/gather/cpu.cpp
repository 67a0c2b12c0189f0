#include "kernels/runtime/cpu.hpp"

#include "kernels/gather/gather.hpp"

namespace slender::kernels {
namespace {

constexpr int kCacheLine = 64;

template <class Sample>
void gather_rows(const Gather op, const std::int32_t* picks, Share share) {
  const auto sample = [&](Index row) {
    return static_cast<const Sample*>(op.samples) + Index{picks[row]} * op.width;
  };
  for (Index row = share.begin; row < share.end; ++row) {
    if (row + 2 < share.end) {  // shuffled rows defeat the hardware's prefetcher
      for (int j = 0; j < op.width; j += kCacheLine / sizeof(Sample)) {
        __builtin_prefetch(sample(row + 2) + j);
      }
    }
    const Sample* source = sample(row);
    float* target = op.out + row * op.width;
    SLENDER_VECTORISE
    for (int j = 0; j < op.width; ++j) {
      target[j] = (static_cast<float>(source[j]) - op.means[j]) * op.scales[j];
    }
    op.out_labels[row] = op.labels[picks[row]];
  }
}

}  // namespace

void Gather::run(Cpu& cpu) const {
  const Index batch = cursor != nullptr ? cursor->take_turn() % batches : 0;
  const auto gather = samples_are_bytes ? gather_rows<std::uint8_t> : gather_rows<float>;
  cpu.parallel_for(rows, Cpu::kGrain / width,
                   [&](Share share) { gather(*this, order + batch * rows, share); });
}

}  // namespace slender::kernels
