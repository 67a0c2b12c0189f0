// One warp's share of C += A B^T, for 32 steps of depth that sit in shared memory. A's rows and B's
// rows are both called lines here.
//
// mma fixes which lane holds which position of a tile (docs/testing.md), but not which line or
// depth a position stands for. We choose those so that every read of shared memory is 16 bytes a
// lane with no bank conflict, and so that a lane's results lie side by side in C. The float32 path
// keeps the same sums in the same lanes, so the kernels around it are shared. Below, g = lane / 4,
// t = lane % 4.
#pragma once

#include "kernels/runtime/backend.hpp"
#include "kernels/runtime/block.cuh"

namespace slender::kernels {

constexpr int kDepth = 32;
constexpr int kQuads = kDepth / 4;

// For operands that are contiguous along the depth: a line is 128 bytes, its quads permuted so that
// the eight lanes which the hardware serves together never meet in a bank.
struct DepthMajor {
  static constexpr __host__ __device__ int floats(int lines) { return lines * kDepth; }
  static __device__ int offset(int line, int quad) {
    return line * kDepth + 4 * (quad ^ (line % 2 * 4 + line / 4 % 4));
  }
  // The line of a lane's i-th row of A, and of column c of B's j-th tile.
  static __device__ int row(int i, int g) { return 8 * i + g; }
  static __device__ int column(int j, int c) { return j / 2 * 16 + c / 2 * 4 + j % 2 * 2 + c % 2; }

  // out[i] = four depths of line(i).
  template <int Lines, int N, class Line>
  static __device__ void load(const float* tile, int quad, Line line, Pack<4> (&out)[N]) {
#pragma unroll
    for (int i = 0; i < N; ++i) out[i] = load_pack<4>(tile + offset(line(i), quad));
  }
};

// For operands that are contiguous along the lines: one row per depth, padded by 8 floats. A read
// gives one depth of four lines, so four reads are transposed, which in registers is free.
struct LineMajor {
  static constexpr __host__ __device__ int floats(int lines) { return kDepth * (lines + 8); }
  template <int Lines>
  static __device__ int offset(int line, int depth) {
    return depth * (Lines + 8) + line;
  }
  static __device__ int row(int i, int g) { return i / 4 * 32 + 4 * g + i % 4; }
  // So that the four lanes of a group write 64 bytes in a row, and still read from different banks.
  static __device__ int column(int j, int c) { return row(j, c % 2 * 4 + (c / 2 ^ c % 2)); }

  template <int Lines, int N, class Line>
  static __device__ void load(const float* tile, int quad, Line line, Pack<4> (&out)[N]) {
#pragma unroll
    for (int i = 0; i < N; i += 4) {
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const Pack<4> lines =
            load_pack<4>(tile + offset<Lines>(line(i), quad / 4 * 16 + quad % 4 + 4 * k));
#pragma unroll
        for (int j = 0; j < 4; ++j) out[i + j][k] = lines[j];
      }
    }
  }
};

// Tensor cores cut a float32 down to TF32, which shrinks it by 2^-11 / (2 ln 2) on average. Growing
// it by that much first removes the bias and leaves exact values exact, in one instruction where
// rounding takes two or three.
__device__ inline std::uint32_t to_tf32(float value) {
  return __float_as_uint(value * (1 + 0.72F * 0x1p-11F));
}

// A block computes Rows x Columns of C, each of its warps WarpRows x WarpColumns.
template <int Rows, int Columns, int WarpRows, int WarpColumns>
struct BlockTile {
  static constexpr int kRows = Rows;
  static constexpr int kColumns = Columns;
  static constexpr int kWarpRows = WarpRows;
  static constexpr int kWarpColumns = WarpColumns;
  static constexpr int kThreads = Rows / WarpRows * (Columns / WarpColumns) * kWarpSize;
};

template <class Tile, class Layout, Precision Math>
struct WarpProduct {
  static constexpr int kOwnRows = Tile::kWarpRows / 8;
  static constexpr int kColumnTiles = Tile::kWarpColumns / 8;

  static __device__ int first_row() {
    return warp_id() / (Tile::kColumns / Tile::kWarpColumns) * Tile::kWarpRows;
  }
  static __device__ int first_column() {
    return warp_id() % (Tile::kColumns / Tile::kWarpColumns) * Tile::kWarpColumns;
  }
  // Where in the block's tile sum(i, j, side) belongs.
  static __device__ int row(int i) { return first_row() + Layout::row(i, lane_id() / 4); }
  static __device__ int column(int j, int side) {
    return first_column() + Layout::column(j, lane_id() % 4 * 2 + side);
  }
  __device__ float& sum(int i, int j, int side) { return sums[i / 2][j][i % 2 * 2 + side]; }

  __device__ void add(const float* a_tile, const float* b_tile) {
    if constexpr (Math == Precision::fp32) {
#pragma unroll 2
      for (int quad = 0; quad < kQuads; ++quad) add_with_fma(a_tile, b_tile, quad);
    } else {
      // With 128 sums a lane, there are no registers to load the second half ahead.
#pragma unroll(kOwnRows* kColumnTiles < 64 ? 2 : 1)
      for (int half = 0; half < 2; ++half) add_with_mma(a_tile, b_tile, 4 * half + lane_id() % 4);
    }
  }

  __device__ void add_with_fma(const float* a_tile, const float* b_tile, int quad) {
    Pack<4> a[kOwnRows];
    Layout::template load<Tile::kRows>(
        a_tile, quad, [](int i) { return row(i); }, a);
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      Pack<4> b[kColumnTiles];
      Layout::template load<Tile::kColumns>(
          b_tile, quad, [side](int j) { return column(j, side); }, b);
#pragma unroll
      for (int at = 0; at < 4 * kOwnRows * kColumnTiles; ++at) {
        const int j = at % kColumnTiles;
        const int i = at / kColumnTiles % kOwnRows;
        const int k = at / kColumnTiles / kOwnRows;
        sum(i, j, side) += a[i][k] * b[j][k];
      }
    }
  }

  // The four lanes of a group hold 16 depths between them: two TF32 instructions, or one of bf16.
  __device__ void add_with_mma(const float* a_tile, const float* b_tile, int quad) {
    Pack<4> a[kOwnRows];
    Pack<4> b[kColumnTiles];
    Layout::template load<Tile::kRows>(
        a_tile, quad, [](int i) { return row(i); }, a);
    Layout::template load<Tile::kColumns>(
        b_tile, quad, [](int j) { return first_column() + Layout::column(j, lane_id() / 4); }, b);
    constexpr bool kTf32 = Math == Precision::tf32;
#pragma unroll
    for (int first = 0; first < (kTf32 ? 4 : 2); first += 2) {
      const auto word = [first](const Pack<4>& depths, int n) {
        return kTf32 ? to_tf32(depths[first + n]) : to_bf16_pair(depths[2 * n], depths[2 * n + 1]);
      };
      std::uint32_t b_words[kColumnTiles][2];
#pragma unroll
      for (int j = 0; j < kColumnTiles; ++j) {
        b_words[j][0] = word(b[j], 0);
        b_words[j][1] = word(b[j], 1);
      }
#pragma unroll
      for (int i = 0; i < kOwnRows; i += 2) {
        const std::uint32_t a_words[4] = {word(a[i], 0), word(a[i + 1], 0), word(a[i], 1),
                                          word(a[i + 1], 1)};
#pragma unroll
        for (int j = 0; j < kColumnTiles; ++j) {
          if constexpr (kTf32) {
            mma_tf32(sums[i / 2][j], a_words, b_words[j]);
          } else {
            mma_bf16(sums[i / 2][j], a_words, b_words[j]);
          }
        }
      }
    }
  }

  float sums[kOwnRows / 2][kColumnTiles][4] = {};
};

}  // namespace slender::kernels
