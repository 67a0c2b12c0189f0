#include "kernels/matmul/bf16.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/runtime/simd_rows.hpp"

namespace slender::kernels {
namespace {

using simd::Floats;
using simd::kLanes;

[[gnu::always_inline]] inline void pair_within_row(const float* row, int depth, float* pairs) {
  for (; depth >= 2 * kLanes; depth -= 2 * kLanes, row += 2 * kLanes, pairs += kLanes)
    simd::store(pairs, pair_neighbours(simd::load(row), simd::load(row + kLanes)));
  if (depth == 0) return;
  const int in_first = std::min(depth, kLanes);
  simd::store(pairs, pair_neighbours(simd::load(row, in_first),
                                     simd::load(row + in_first, depth - in_first)));
}

// `second` may be null.
[[gnu::always_inline]] inline void pair_two_columns(const float* first, const float* second,
                                                    int rows, float* pairs) {
  simd::along_row(rows, [&](int i, int lanes) {
    const Floats partners = second != nullptr ? simd::load(second + i, lanes) : Floats{};
    simd::store(pairs + i, pairs_of(simd::load(first + i, lanes), partners));
  });
}

}  // namespace

StridedMatrix pair_up(const StridedMatrix source, int rows, int depth, float* target, Index pitch) {
  if (source.row_step != 1) {
    for (int row = 0; row < rows; ++row)
      pair_within_row(source.from(row, 0).data, depth, target + row * pitch);
    return {target, pitch, 1};
  }
  for (int j = 0; j < depth; j += 2) {
    const float* second = j + 1 < depth ? source.from(0, j + 1).data : nullptr;
    pair_two_columns(source.from(0, j).data, second, rows, target + j / 2 * pitch);
  }
  return {target, 1, pitch};
}

void pack_paired_panels(const StridedMatrix b, int depth, int width, float* panels) {
  const int pairs = ceil_div(depth, 2);
  const auto place_of = [&](Index pair, Index column) {
    return panels + (column / kPanelWidth * pairs + pair) * kPanelWidth + column % kPanelWidth;
  };
  if (b.column_step == 1) {
    // Two whole rows at a time, so that the reads come in long runs.
    for (int i = 0; i < depth; i += 2) {
      for (int j = 0; j < width; j += kPanelWidth) {
        const float* second = i + 1 < depth ? b.from(i + 1, j).data : nullptr;
        pair_two_columns(b.from(i, j).data, second, std::min(kPanelWidth, width - j),
                         place_of(i / 2, j));
      }
    }
    return;
  }
  // Pairing first leaves half as much to transpose.
  alignas(Floats) float paired[kLanes * kMaxSliceDepth];
  for (int j = 0; j < width; j += kLanes) {
    const int columns = std::min(kLanes, width - j);
    const StridedMatrix strip =
        pair_up(b.from(0, j).transposed(), columns, depth, paired, kMaxSliceDepth);
    pack_panels(strip.transposed(), pairs, columns, place_of(0, j));
  }
}

StridedMatrix pair_along_rows(const StridedMatrix source, int source_rows, int columns,
                              float* target) {
  const Index pitch = source.row_step;
  for (int row = 0; row < source_rows; ++row) {
    float* first = target + 2 * row * pitch;
    for (int j = 0; j < columns; j += 2 * kLanes, first += kLanes) {
      const float* pairs = source.from(row, j).data;
      const Floats left = simd::load_once(pairs);
      const Floats right = simd::load_once(pairs + kLanes);
      const auto even_columns = simd::Words(simd::every_other<0>(left, right));
      const auto odd_columns = simd::Words(simd::every_other<1>(left, right));
      simd::store(first, Floats((even_columns & ~kUpperHalf) | odd_columns << 16));
      simd::store(first + pitch, Floats(even_columns >> 16 | (odd_columns & kUpperHalf)));
    }
  }
  return {target, pitch, 1};
}

Floats pair_neighbours_slowly(Floats first_half, Floats second_half) {
  return pairs_of(simd::every_other<0>(first_half, second_half),
                  simd::every_other<1>(first_half, second_half));
}

// The upper halves come first. The instruction also takes denormals as zero, as all of our CPU
// kernels do.
simd::Floats add_pair_products_slowly(simd::Floats sums, const float* a_pair,
                                      simd::Floats b_pairs) {
  const auto upper = [](std::uint32_t pair) { return std::bit_cast<float>(pair & kUpperHalf); };
  const auto lower = [](std::uint32_t pair) { return std::bit_cast<float>(pair << 16); };
  std::uint32_t a = 0;
  std::uint32_t b[simd::kLanes];
  std::memcpy(&a, a_pair, sizeof a);
  std::memcpy(b, &b_pairs, sizeof b);
  for (int lane = 0; lane < simd::kLanes; ++lane) {
    // Two bf16 values have an exact product in float32, so each line rounds once.
    sums[lane] += upper(a) * upper(b[lane]);
    sums[lane] += lower(a) * lower(b[lane]);
  }
  return sums;
}

}  // namespace slender::kernels
