// What the CUDA kernels of the neighbour search share.
//
// A product of two tiles offers candidates to the points of both, and many blocks offer to one
// point at once. So an offer only appends to the point's buffer, and the tiles go in rounds;
// between rounds each buffer is cut down to its best, which lowers the threshold for the next. Each
// round doubles the points seen, so it appends about as many as are kept.
#pragma once

#include "kernels/neighbours/neighbours.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {

struct Screen {
  static constexpr int kBlockPoints = 128;
  static constexpr int kCapacity = 512;
  // Longer dot products are summed in pieces of this length, which keeps the bound tight.
  static constexpr int kPiece = 2048;

  // A bound and a slot, ordered as the bound is. A negative bound counts as 0.
  using Key = unsigned long long;
  static constexpr Key kNoKey = ~Key{0};
  __device__ static Key key(float bound, int slot) {
    return Key{__float_as_uint(bound > 0 ? bound : 0.0F)} << 32 | static_cast<unsigned>(slot);
  }
  __device__ static float bound_of(Key key) {
    return __uint_as_float(static_cast<unsigned>(key >> 32));
  }

  // Slots hold the points in golden-ratio order, so that each round sees a fair sample of them.
  __device__ int point_in(Index slot) const { return static_cast<int>(slot * stride % count); }

  // Past the capacity only the count grows, and the point is then measured against all.
  __device__ void offer(int slot, float bound, int other) const {
    const int at = atomicAdd(sizes + slot, 1);
    if (at < kCapacity) buffers[Index{slot} * kCapacity + at] = key(bound, other);
  }

  int count;
  int stride;
  int depth;       // the columns, padded to a multiple of four
  float* centred;  // count x depth
  float* terms;
  float* thresholds;
  int* sizes;
  Key* buffers;  // count x kCapacity
};

// Offers the pairs of every two blocks of points that lie from `first` to `end` - 1 blocks apart,
// going round.
void screen_round(Cuda& cuda, const Screen& screen, int first, int end);

}  // namespace slender::kernels
