// Products in bf16, which is the upper half of a float32: the same range, with 8 bits of precision.
//
// AVX512-BF16's instruction, vdpbf16ps, adds two products to each float32 sum. So two neighbours
// along the depth share four bytes, and the product is then an ordinary one of half the depth:
//
//   bit 31             16 15              0
//      | element 2i + 1  |   element 2i    |
//
// Factors are rounded and paired a piece at a time, on their way into the cache. An odd depth's
// last element gets a zero for a partner.
#pragma once

#include "kernels/matmul/panel.hpp"
#include "kernels/runtime/simd_rows.hpp"

namespace slender::kernels {

constexpr std::uint32_t kUpperHalf = 0xFFFF0000;

// In the upper halves. A tie goes to the even neighbour, and a NaN stays one.
[[gnu::always_inline]] inline simd::Words nearest_bf16(simd::Floats values) {
  constexpr std::uint32_t kQuietNan = 0x7FC00000;
  const auto bits = simd::Words(values);
  const simd::Words odd = bits >> 16 & 1;
  const auto is_number = values == values;  // NOLINT(misc-redundant-expression)
  return (is_number ? bits + 0x7FFF + odd : kQuietNan) & kUpperHalf;
}

// Rounds both vectors, and pairs them lane by lane.
[[gnu::always_inline]] inline simd::Floats pairs_of(simd::Floats firsts, simd::Floats seconds) {
#ifdef __AVX512BF16__
  if (__builtin_cpu_supports("avx512bf16")) {
    // The instruction gives all the firsts, and then all the seconds.
    const auto side_by_side = __m512i(_mm512_cvtne2ps_pbh(seconds, firsts));
    const auto lanes = __builtin_convertvector(simd::lane_numbers(), simd::Words);
    const simd::Words order = lanes | (lanes + simd::kLanes) << 16;
    return simd::Floats(_mm512_permutexvar_epi16(__m512i(order), side_by_side));
  }
#endif
  return simd::Floats(nearest_bf16(firsts) >> 16 | nearest_bf16(seconds));
}

// The instructions as Intel's manual defines them. They let every CPU test the code around the
// instructions.
simd::Floats pair_neighbours_slowly(simd::Floats first_half, simd::Floats second_half);
simd::Floats add_pair_products_slowly(simd::Floats sums, const float* a_pair, simd::Floats b_pairs);

// Rounds a run of two vectors' values, and pairs each even one with the next.
[[gnu::always_inline]] inline simd::Floats pair_neighbours(simd::Floats first_half,
                                                           simd::Floats second_half) {
#ifdef __AVX512BF16__
  if (__builtin_cpu_supports("avx512bf16"))
    return simd::Floats(_mm512_cvtne2ps_pbh(second_half, first_half));
#endif
  return pair_neighbours_slowly(first_half, second_half);
}

// A rows x depth matrix becomes rows x ceil(depth / 2) pairs at `target`. The step of 1 stays on
// the same axis, and the other is `pitch`, which has room for whole vectors.
StridedMatrix pair_up(StridedMatrix source, int rows, int depth, float* target, Index pitch);

// As pack_panels, into panels of half the depth, which must be at most kMaxSliceDepth.
void pack_paired_panels(StridedMatrix b, int depth, int width, float* panels);

// Changes the axis along which a matrix is paired, with no second rounding:
//
//   a b c d      source   ae bf cg dh      target   ab cd
//   e f g h                                         ef gh
//
// Both have the same row step. A source row has zeros up to a whole vector, and room for one more.
StridedMatrix pair_along_rows(StridedMatrix source, int source_rows, int columns, float* target);

}  // namespace slender::kernels
