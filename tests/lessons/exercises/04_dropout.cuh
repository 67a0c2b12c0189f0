#pragma once

#include "kernels/dropout/dropout.hpp"
#include "kernels/runtime/block.cuh"

namespace slender::lessons {

// Drops whole rows of x, in place. Word r of the sequence decides row r.
inline __global__ void drop_rows(float* x, int rows, int columns,
                                 kernels::RandomSequence sequence) {
  const kernels::DropoutMask mask(0.5F, sequence);
  for (Index at = kernels::grid_thread(); at < Index{rows} * columns;
       at += kernels::grid_threads()) {
    // TODO: this gives each element a word of its own.
    x[at] *= mask.factor(sequence.words(at / 4).word[at % 4]);
  }
}

}  // namespace slender::lessons
