// The widest float vector of the target CPU, as a compiler vector type: +, * and ?: just work.
#pragma once

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

namespace slender::simd {

#if defined(__AVX512F__)
constexpr int kLanes = 16;
constexpr int kRegisters = 32;
#elif defined(__AVX__)
constexpr int kLanes = 8;
constexpr int kRegisters = 16;
#elif defined(__aarch64__)
constexpr int kLanes = 4;
constexpr int kRegisters = 32;
#else
constexpr int kLanes = 4;
constexpr int kRegisters = 16;
#endif

using Floats = float __attribute__((vector_size(kLanes * sizeof(float))));

inline Floats load(const float* source) {
  Floats values;
  std::memcpy(&values, source, sizeof values);
  return values;
}

// For a value that is used several times. GCC would rather load it again for each use, and then the
// load ports are the limit.
inline Floats load_once(const float* source) {
  Floats values = load(source);
#ifdef __SSE2__
  asm("" : "+v"(values));
#endif
  return values;
}

inline void store(float* target, Floats values) { std::memcpy(target, &values, sizeof values); }

#if defined(__AVX2__) && !defined(__AVX512F__)
inline __m256i first_lanes(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
#endif

// Touches only the first `count` floats, 0 to kLanes of them. The other lanes are zero.
inline Floats load(const float* source, int count) {
#ifdef __AVX512F__
  return _mm512_maskz_loadu_ps((1U << count) - 1, source);
#elif defined(__AVX2__)
  return count == kLanes ? load(source) : _mm256_maskload_ps(source, first_lanes(count));
#else
  if (count == kLanes) return load(source);
  Floats values{};
  std::memcpy(&values, source, count * sizeof(float));
  return values;
#endif
}

inline void store(float* target, Floats values, int count) {
#ifdef __AVX512F__
  _mm512_mask_storeu_ps(target, (1U << count) - 1, values);
#elif defined(__AVX2__)
  if (count == kLanes) return store(target, values);
  _mm256_maskstore_ps(target, first_lanes(count), values);
#else
  if (count == kLanes) return store(target, values);
  std::memcpy(target, &values, count * sizeof(float));
#endif
}

using Longs = std::uint64_t __attribute__((vector_size(sizeof(Floats))));

// The 64-bit products of the lanes' low halves. GCC does not find this instruction by itself.
inline Longs multiply_low_halves(Longs a, Longs b) {
#ifdef __AVX512F__
  return Longs(_mm512_maskz_mul_epu32(0xFF, __m512i(a), __m512i(b)));
#elif defined(__AVX2__)
  return Longs(_mm256_mul_epu32(__m256i(a), __m256i(b)));
#else
  return (a & 0xFFFFFFFF) * (b & 0xFFFFFFFF);
#endif
}

// a[First], b[First], a[First + 1], b[First + 1], ...: one shuffle instruction.
template <int First, class Vector>
Vector interleave(Vector a, Vector b) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return Vector{(Lane % 2 == 0 ? a[First + Lane / 2] : b[First + Lane / 2])...};
  }
  (std::make_integer_sequence<int, sizeof a / sizeof a[0]>{});
}

// a[First], a[First + 2], ..., and then the same of b: also one shuffle instruction.
template <int First>
Floats every_other(Floats a, Floats b) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return Floats{a[First + 2 * Lane]..., b[First + 2 * Lane]...};
  }
  (std::make_integer_sequence<int, kLanes / 2>{});
}

// The last lane of `before`, and then all but the last of `values`.
template <class Vector>
Vector shifted_up(Vector before, Vector values) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return Vector{before[kLanes - 1], values[Lane]...};
  }
  (std::make_integer_sequence<int, kLanes - 1>{});
}

// Two rows cut into blocks of `Size` lanes, p q and r s, become p r and q s.
template <int Size>
[[gnu::always_inline]] inline void swap_blocks(Floats& upper, Floats& lower) {
  [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    const Floats a = upper;
    const Floats b = lower;
    upper = Floats{((Lane & Size) == 0 ? a[Lane] : b[Lane ^ Size])...};
    lower = Floats{((Lane & Size) == 0 ? a[Lane ^ Size] : b[Lane])...};
  }
  (std::make_integer_sequence<int, kLanes>{});
}

// Swaps the square's two off-diagonal quarters, and then does the same within each quarter. Only
// the first rounds move values far along a vector, which is slow. With four lanes:
//   a b c d      a b i j      a e i m
//   e f g h  ->  e f m n  ->  b f j n
//   i j k l      c d k l      c g k o
//   m n o p      g h o p      d h l p
template <int Size = kLanes / 2>
[[gnu::always_inline]] inline void transpose(std::array<Floats, kLanes>& rows) {
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) {
    if ((i & Size) == 0) swap_blocks<Size>(rows[i], rows[i ^ Size]);
  }
  if constexpr (Size > 1) transpose<Size / 2>(rows);
}

}  // namespace slender::simd
