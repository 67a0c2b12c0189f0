// A count in device memory that each kernel launch reads and advances by one: the optimiser's step,
// the batch cursor, the random offset. It is how the replays of one frozen graph come to differ.
#pragma once

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

struct Counter {
  static constexpr unsigned long long kOneTurn = 1ULL << 32;

  // For a single thread. A whole grid calls take_turn in block.cuh.
  SLENDER_HOST_DEVICE std::uint32_t take_turn() {
    bits += kOneTurn;
    return static_cast<std::uint32_t>(bits / kOneTurn - 1);
  }

  // The high half is the count. The low half is zero between launches.
  unsigned long long bits;
};

}  // namespace slender::kernels
