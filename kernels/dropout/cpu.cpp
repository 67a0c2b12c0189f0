#include "kernels/runtime/cpu.hpp"

#include <algorithm>

#include "kernels/dropout/dropout.hpp"
#include "kernels/random/random.hpp"

namespace slender::kernels {

void DropoutMask::apply(const float* x, float* y, Index begin, Index end) const {
  const DropoutMask mask = *this;  // or it might alias y
  for (Index first = begin / 4 * 4; first < end; first += WordBatch::kSize) {
    const WordBatch batch(sequence, first);
    const Index stop = std::min(end, first + WordBatch::kSize);
    SLENDER_VECTORISE
    for (Index i = std::max(begin, first); i < stop; ++i) {
      y[i] = x[i] * mask.factor(batch.words[i - first]);
    }
  }
}

void Dropout::run(Cpu& cpu) const {
  if (!repeat) *turn = random.counter->take_turn();
  const DropoutMask mask(rate, random.at(*turn));
  cpu.parallel_for(count, Cpu::kGrain,
                   [&](Share share) { mask.apply(x, y, share.begin, share.end); });
}

}  // namespace slender::kernels
