// Fetches what the next product will need while this one keeps the FMA units busy.
//
// A core can have only some twenty cache lines on their way, so asking for everything at once would
// stall it. Instead each tile of the product walks over a short stretch, a line every few steps.
#pragma once

#include <algorithm>
#include <span>

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

// Memory that will soon be read or written: `rows` runs of `floats` values, `row_step` apart.
struct Region {
  // One of `parts` equal pieces of a single run.
  Region piece(Index number, Index parts) const {
    const Index size = floats / parts;
    return {data + number * size, size};
  }

  // Runs that touch are one run.
  Region simplest() const {
    return rows > 1 && floats == row_step ? Region{data, rows * floats} : *this;
  }

  const float* data = nullptr;
  Index floats = 0;
  int rows = 1;
  Index row_step = 0;
};

// One tile's stretch. A prefetch never faults, so the address is kept as a plain number.
struct PrefetchWalk {
  void advance() {
    constexpr int kIntoL2 = 2;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(address), /*rw=*/0, kIntoL2);
    address += stride;
  }

  std::uintptr_t address;
  Index stride;  // in bytes
};

// Deals the regions out to `tiles` tiles, each of which advances its walk `advances` times. If
// that is too few for all of them, the last go without.
class PrefetchPlan {
 public:
  PrefetchPlan(std::span<const Region> regions, Index tiles, Index advances)
      : regions_(regions), tiles_(tiles), advances_(std::max<Index>(advances, 1)) {
    for (const Region& region : regions) floats_ += region.rows * region.floats;
  }

  PrefetchWalk next_walk() {
    if (walks_left_ == 0 && !begin_row()) return {reinterpret_cast<std::uintptr_t>(this), 0};
    --walks_left_;
    const PrefetchWalk walk = walk_;
    walk_.address += walk_.stride * advances_;
    return walk;
  }

 private:
  static constexpr Index kCacheLine = 64;

  bool begin_row() {
    while (!regions_.empty() && (row_ == regions_[0].simplest().rows || regions_[0].floats == 0)) {
      regions_ = regions_.subspan(1);
      row_ = 0;
    }
    if (regions_.empty()) return false;
    const Region region = regions_[0].simplest();
    if (row_ == 0) {
      const Index bytes = region.floats * Index{sizeof(float)};
      const Index fewest_walks = ceil_div(bytes, advances_ * kCacheLine);
      walks_per_row_ = std::max(tiles_ * region.floats / floats_, fewest_walks);
      walk_.stride = ceil_div(bytes, walks_per_row_ * advances_);
    }
    walk_.address = reinterpret_cast<std::uintptr_t>(region.data + row_++ * region.row_step);
    walks_left_ = walks_per_row_;
    return true;
  }

  std::span<const Region> regions_;  // those not yet finished
  Index tiles_;
  Index advances_;
  Index floats_ = 0;
  int row_ = 0;
  Index walks_per_row_ = 0;
  Index walks_left_ = 0;
  PrefetchWalk walk_{};
};

}  // namespace slender::kernels
