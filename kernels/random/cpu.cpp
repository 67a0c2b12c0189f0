#include "kernels/runtime/cpu.hpp"

#include <Eigen/Core>

#include <algorithm>

#include "kernels/random/random.hpp"

namespace slender::kernels {

WordBatch::WordBatch(const RandomSequence& sequence, Index first) {
  const RandomSequence local = sequence;  // or it might alias the words
  for (int group = 0; group < kSize / 4; ++group) {
    const RandomWords made = local.words(first / 4 + group);
    for (int i = 0; i < 4; ++i) words[4 * group + i] = made.word[i];
  }
}

void RandomNormal::run(Cpu& cpu) const {
  constexpr int kPairs = WordBatch::kSize / 2;
  using Column = Eigen::Array<float, kPairs, 1>;  // for Eigen's vectorised log, sine and cosine

  const RandomSequence sequence = random.at(random.counter->take_turn());
  cpu.parallel_for(ceil_div(count, WordBatch::kSize), 4, [&](Share share) {
    for (Index batch = share.begin; batch < share.end; ++batch) {
      const Index first = batch * WordBatch::kSize;
      const WordBatch source(sequence, first);
      Column u;
      Column v;
      for (int i = 0; i < kPairs; ++i) {
        u[i] = unit_uniform(source.words[2 * i]);
        v[i] = unit_uniform(source.words[2 * i + 1]);
      }
      const Column radius = (-2 * u.log()).sqrt();
      const Column even = radius * (kTwoPi * v).cos();
      const Column odd = radius * (kTwoPi * v).sin();
      const Index size = std::min<Index>(WordBatch::kSize, count - first);
      for (Index i = 0; i < size / 2; ++i) {
        out[first + 2 * i] = even[i];
        out[first + 2 * i + 1] = odd[i];
      }
      if (size % 2 == 1) out[count - 1] = even[size / 2];
    }
  });
}

}  // namespace slender::kernels
