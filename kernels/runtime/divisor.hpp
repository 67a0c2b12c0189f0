#pragma once

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

// Divides by a number known at launch in three instructions, where a GPU's `/` takes about twenty
// (Granlund and Montgomery, 1994). For dividends from 0 to 2^31 - 1.
struct Divisor {
  static Divisor of(int value) {
    int shift = 0;
    while ((std::int64_t{1} << shift) < value) ++shift;
    const std::uint64_t excess = (std::uint64_t{1} << shift) - value;
    return {value, static_cast<std::uint32_t>((excess << 32) / value + 1), shift};
  }

  struct Result {
    int quotient;
    int remainder;
  };
  SLENDER_HOST_DEVICE Result split(int dividend) const {
    const auto n = static_cast<std::uint32_t>(dividend);
    const auto quotient = static_cast<int>(
        (static_cast<std::uint32_t>(std::uint64_t{n} * multiplier >> 32) + n) >> shift);
    return {quotient, dividend - quotient * value};
  }

  int value;
  std::uint32_t multiplier;
  int shift;
};

}  // namespace slender::kernels
