// Fills out with standard normal values. Words 2i and 2i + 1 of the sequence give elements 2i and
// 2i + 1 by the Box-Muller transform: sqrt(-2 ln u) times the cosine and the sine of 2 pi v.
#pragma once

#include "kernels/runtime/philox.hpp"

namespace slender::kernels {

struct RandomNormal {
  float* out;
  Index count;
  RandomSource random;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

constexpr float kTwoPi = 6.28318530717958647692F;

// For CPU kernels: a stretch of a sequence, made a vector of groups at a time.
struct WordBatch {
  static constexpr int kSize = 256;

  // `first` is a multiple of four.
  WordBatch(const RandomSequence& sequence, Index first);

  std::uint32_t words[kSize];
};

}  // namespace slender::kernels
