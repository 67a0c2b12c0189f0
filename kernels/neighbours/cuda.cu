// The kernels around the screening product (screen.cuh): centre the points, cut their buffers down,
// and measure the candidates. Each but the first gives a warp to a point, and is bound by memory.
#include <algorithm>
#include <numeric>

#include "kernels/neighbours/screen.cuh"
#include "kernels/reduce/reduce.hpp"

namespace slender::kernels {
namespace {

__device__ double warp_distance(const RealMatrix& x, Index row, const double* centre, Index other) {
  double sum = 0;
#pragma unroll 4
  for (int column = lane_id(); column < x.columns; column += kWarpSize) {
    const double gap =
        x.at(row, column) - (centre != nullptr ? centre[column] : x.at(other, column));
    sum += gap * gap;
  }
  return warp_reduce(sum);
}

template <class Body>
__device__ __forceinline__ void for_each_slot(int count, Body body) {
  for (Index slot = grid_thread() / kWarpSize; slot < count; slot += grid_threads() / kWarpSize)
    body(slot);
}

// Any centre is correct, and one near the mean keeps the bound tight; a sample of the points does.
__global__ void neighbours_centre(Neighbours op, Screen screen, double* centre) {
  const int sample = min(op.count, 128);
  for (Index column = grid_thread(); column < op.x.columns; column += grid_threads()) {
    double sum = 0;
#pragma unroll 8
    for (int slot = 0; slot < sample; ++slot)
      sum += op.x.at(op.rows[screen.point_in(slot)], column);
    centre[column] = sum / sample;
  }
}

// The lengths wait in `thresholds`, for their maximum to be taken.
__global__ void neighbours_norms(Neighbours op, Screen screen, const double* centre,
                                 double* norms) {
  for_each_slot(op.count, [&](Index slot) {
    const double norm = warp_distance(op.x, op.rows[screen.point_in(slot)], centre, 0);
    if (lane_id() != 0) return;
    norms[slot] = norm;
    screen.thresholds[slot] = static_cast<float>(std::sqrt(norm));
  });
}

__global__ void neighbours_prepare(Neighbours op, Screen screen, const double* centre,
                                   const double* norms, const float* peak) {
  const double scale = Neighbours::scale_for(*peak);
  const int additions = min(screen.depth, +Screen::kPiece) + screen.depth / Screen::kPiece;
  for_each_slot(op.count, [&](Index slot) {
    const Index row = op.rows[screen.point_in(slot)];
    for (int column = lane_id(); column < screen.depth; column += kWarpSize) {
      screen.centred[slot * screen.depth + column] =
          column < op.x.columns
              ? static_cast<float>((op.x.at(row, column) - centre[column]) * scale)
              : 0;
    }
    if (lane_id() != 0) return;
    screen.terms[slot] = Neighbours::bound_term(norms[slot] * scale * scale, additions);
    screen.thresholds[slot] = INFINITY;
    screen.sizes[slot] = 0;
  });
}

// Sorts a buffer's best to its front, by taking the warp's least key again and again.
__global__ void neighbours_cut(Screen screen, int kept) {
  constexpr int kPerLane = Screen::kCapacity / kWarpSize;
  const auto smaller = [](Screen::Key a, Screen::Key b) { return a < b ? a : b; };
  for_each_slot(screen.count, [&](Index slot) {
    const int size = screen.sizes[slot];
    Screen::Key* buffer = screen.buffers + slot * Screen::kCapacity;
    Screen::Key keys[kPerLane];
#pragma unroll
    for (int i = 0; i < kPerLane; ++i)
      keys[i] =
          i * kWarpSize + lane_id() < size ? buffer[i * kWarpSize + lane_id()] : Screen::kNoKey;
    __syncwarp();  // all have read the buffer and its size
    if (size > Screen::kCapacity) return;
    Screen::Key taken = Screen::kNoKey;
    for (int rank = 0; rank < min(size, kept); ++rank) {
      Screen::Key least = Screen::kNoKey;
#pragma unroll
      for (Screen::Key& key : keys) {
        if (key == taken) key = Screen::kNoKey;
        least = smaller(least, key);
      }
      taken = warp_reduce(least, smaller);
      if (lane_id() == 0) buffer[rank] = taken;
    }
    if (lane_id() != 0 || size < kept) return;
    screen.sizes[slot] = kept;
    screen.thresholds[slot] = Screen::bound_of(taken);
  });
}

// Lane 0 keeps the list.
__global__ void neighbours_measure(Neighbours op, Screen screen, const float* peak) {
  const double scale = Neighbours::scale_for(*peak);
  for_each_slot(op.count, [&](Index slot) {
    const int point = screen.point_in(slot);
    const NeighbourList list = op.list(point);
    const auto offer = [&](int other) {
      const double distance = warp_distance(op.x, op.rows[point], nullptr, op.rows[other]);
      if (lane_id() == 0) list.offer(distance, other);
    };
    if (lane_id() == 0) list.clear();
    const int size = screen.sizes[slot] <= op.candidates() ? screen.sizes[slot] : 0;
    for (int i = 0; i < size; ++i) {
      const Screen::Key key = screen.buffers[slot * Screen::kCapacity + i];
      const double worst = __shfl_sync(kWholeWarp, lane_id() == 0 ? list.worst() : 0, 0);
      if (Screen::bound_of(key) > worst * scale * scale) return;
      offer(screen.point_in(key & 0xFFFFFFFF));
    }
    if (size == op.count - 1) return;
    if (lane_id() == 0) list.clear();
    for (int other = 0; other < op.count; ++other) {
      if (other != point) offer(other);
    }
  });
}

}  // namespace

void Neighbours::run(Cuda& cuda) const {
  auto stride = static_cast<int>(count * 0.618);
  while (std::gcd(stride, count) != 1) ++stride;
  const int depth = round_up(x.columns, 4);
  const auto centred = cuda.allocate<float>(Index{count} * depth);
  const auto floats = cuda.allocate<float>(Index{2} * count + 1);
  const auto doubles = cuda.allocate<double>(Index{count} + x.columns);
  const auto sizes = cuda.allocate<int>(count);
  const auto buffers = cuda.allocate<Screen::Key>(Index{count} * Screen::kCapacity);
  const Screen screen{count,         stride,       depth,
                      centred.get(), floats.get(), floats.get() + count,
                      sizes.get(),   buffers.get()};
  float* peak = screen.thresholds + count;
  double* norms = doubles.get();
  double* centre = norms + count;

  const LaunchShape warp_each = cuda.spread_over(Index{count} * kWarpSize);
  cuda.launch(neighbours_centre, cuda.spread_over(x.columns), *this, screen, centre);
  cuda.launch(neighbours_norms, warp_each, *this, screen, centre, norms);
  Reduce{Reduce::Kind::max, screen.thresholds, peak, 1, count, 1}.run(cuda);
  cuda.launch(neighbours_prepare, warp_each, *this, screen, centre, norms, peak);
  const int distances = ceil_div(count, Screen::kBlockPoints) / 2 + 1;
  for (int first = 0, end = 1; first < distances; first = end, end *= 2) {
    screen_round(cuda, screen, first, std::min(end, distances));
    cuda.launch(neighbours_cut, warp_each, screen, candidates());
  }
  cuda.launch(neighbours_measure, warp_each, *this, screen, peak);
}

}  // namespace slender::kernels
