// Cuts c into tiles, numbered down one panel of columns after another, and gives each thread a run
// of them. A thread packs the part of b that it needs a slice at a time, sized to stay in L1.
// Every sum runs in the same order whatever the thread count.
#include "kernels/runtime/cpu.hpp"

#include <algorithm>

#include "kernels/matmul/matmul.hpp"
#include "kernels/matmul/panel.hpp"

namespace slender::kernels {
namespace {

// Multiply-adds that take about as long as waking a thread.
constexpr Index kWorthAThread = 100'000;

}  // namespace

void Matmul::run(Cpu& cpu) const {
  const auto left = a_transposed ? StridedMatrix{a, 1, m} : StridedMatrix{a, k, 1};
  const auto right = b_transposed ? StridedMatrix{b, 1, k} : StridedMatrix{b, n, 1};
  const int slice_depth = round_up(ceil_div(k, ceil_div(k, kMaxSliceDepth)), simd::kLanes);
  const Index tiles_per_panel = ceil_div(m, kTileRows);
  const Index tiles = tiles_per_panel * ceil_div(n, kPanelWidth);

  cpu.parallel_for(tiles, kWorthAThread / (Index{kTileRows} * kPanelWidth * k), [&](Share share) {
    float* panel = cpu.scratch(share.worker, Index{kMaxSliceDepth} * kPanelWidth);
    for (Index tile = share.begin; tile < share.end;) {
      const Index run = std::min(share.end - tile, tiles_per_panel - tile % tiles_per_panel);
      const Index row = tile % tiles_per_panel * kTileRows;
      const Index column = tile / tiles_per_panel * kPanelWidth;
      const auto rows = static_cast<int>(std::min(run * kTileRows, m - row));
      const auto width = static_cast<int>(std::min<Index>(kPanelWidth, n - column));
      for (int done = 0; done < k; done += slice_depth) {
        const int depth = std::min(slice_depth, k - done);
        pack_panel(right.from(done, column), depth, width, panel);
        multiply(
            {left.from(row, done), panel, c + row * n + column, n, rows, width, depth, done > 0});
      }
      tile += run;
    }
  });
}

}  // namespace slender::kernels
