// The large operand of a dense layer, the weights or their gradient, is bigger than the cache. So
// it passes through once, a band of rows at a time, and each band is prefetched while the one
// before it is multiplied. What it meets is a block of b, packed into panels, which stays in L2.
//
//            a                   b                   c
//   | . . . . . . . |   | . . . . . . |     | . . . . . . |
//   | . . band  . . | x | . block . . |  =  | . band  . . |
//   | . . next  . . |   | . . . . . . |     | . next  . . |
//
// Threads share out the bands, numbered down one block of columns after another. Every sum runs in
// the same order whatever the thread count. Bound by the FMA units.
#include "kernels/runtime/cpu.hpp"

#include <algorithm>

#include "kernels/matmul/bf16.hpp"
#include "kernels/matmul/matmul.hpp"
#include "kernels/matmul/panel.hpp"

namespace slender::kernels {
namespace {

// Multiply-adds that take several times as long as handing them to another thread.
constexpr Index kWorthAThread = 200'000;
constexpr int kBandRows = 4 * kTileRows;
constexpr int kBandPitch = round_up(kBandRows, simd::kLanes);
// Half of a small L2.
constexpr int kBlockFloats = 64 << 10;

struct DenseProduct {
  bool in_pairs() const { return elements == Elements::bf16_pairs; }
  // How many of a factor's values share four bytes, once they are packed.
  int packing() const { return in_pairs() ? 2 : 1; }

  StridedMatrix a;
  StridedMatrix b;
  float* c;
  int m;
  int n;
  int k;
  Elements elements;
};

// The columns of a transposed matrix may lie a power of two apart, and would then push each other
// out of L1. This puts a band's side by side.
StridedMatrix compact_band(const StridedMatrix a, int rows, int depth, float* target) {
  for (int i = 0; i < rows; i += simd::kLanes) {
    const int lanes = std::min(simd::kLanes, rows - i);
    for (int j = 0; j < depth; ++j)
      simd::store(target + j * kBandPitch + i, simd::load(a.from(i, j).data, lanes));
  }
  return {target, 1, kBandPitch};
}

// A band of a, as the inner product reads it. `scratch` has room for one.
StridedMatrix readable_band(const DenseProduct& product, StridedMatrix a, int rows, int depth,
                            float* scratch) {
  const bool row_major = a.row_step != 1;
  if (product.in_pairs())
    return pair_up(a, rows, depth, scratch, row_major ? kMaxSliceDepth : kBandPitch);
  return a.column_step == 1 ? a : compact_band(a, rows, depth, scratch);
}

// Some rows of a, and the block of b that they meet. The block is cut into slices along its depth,
// so that a panel stays in L1. Depths count values rather than pairs.
struct SlicedBlock {
  int slices() const { return ceil_div(depth, slice_depth); }
  int depth_of(int slice) const { return std::min(slice_depth, depth - slice * slice_depth); }
  float* panels_of(int slice) const { return panels + slice * slice_floats; }

  StridedMatrix a;
  StridedMatrix b;
  float* c;
  int rows;
  int width;
  int depth;
  bool accumulate;
  int slice_depth;
  Index slice_floats;
  float* panels;
};

// What a slice's product prefetches of the band that starts at `row`: its share of the rows, whole,
// since a tile can walk along only one.
std::array<Region, 2> share_of_band(const DenseProduct& product, const SlicedBlock& block, int row,
                                    int slice) {
  const int rows = std::clamp(block.rows - row, 0, kBandRows);
  const int first = row + rows * slice / block.slices();
  const int count = row + rows * (slice + 1) / block.slices() - first;
  const bool row_major = block.a.column_step == 1;
  return {Region{block.a.from(first, 0).data, row_major ? block.depth : 0, count, block.a.row_step},
          Region{block.c + Index{first} * product.n, block.width, count, product.n}};
}

void multiply_block(const DenseProduct& product, const SlicedBlock& block, float* scratch) {
  const auto pack = product.in_pairs() ? pack_paired_panels : pack_panels;
  for (int slice = 0; slice < block.slices(); ++slice) {
    pack(block.b.from(slice * block.slice_depth, 0), block.depth_of(slice), block.width,
         block.panels_of(slice));
  }
  for (int row = 0; row < block.rows; row += kBandRows) {
    const int rows = std::min(kBandRows, block.rows - row);
    for (int slice = 0; slice < block.slices(); ++slice) {
      const StridedMatrix a = block.a.from(row, slice * block.slice_depth);
      const int packed_depth = ceil_div(block.depth_of(slice), product.packing());
      multiply({.a = readable_band(product, a, rows, block.depth_of(slice), scratch),
                .panels = block.panels_of(slice),
                .c = block.c + Index{row} * product.n,
                .c_row_step = product.n,
                .rows = rows,
                .width = block.width,
                .depth = packed_depth,
                .accumulate = block.accumulate || slice > 0,
                .panel_step = Index{packed_depth} * kPanelWidth,
                .elements = product.elements},
               share_of_band(product, block, row + rows, slice));
    }
  }
}

// Threads with columns of their own pack nothing of b twice, but they all read the whole of a, and
// in bf16 they all round it. Narrow blocks reuse a band too little.
int columns_for_a_thread(const Cpu& cpu, const DenseProduct& product) {
  if (product.in_pairs() && product.m > product.n) return product.n;
  return std::max(ceil_div(product.n, cpu.threads()), 64);
}

void multiply_in_blocks(Cpu& cpu, const DenseProduct& product) {
  const int m = product.m;
  const int n = product.n;
  const int k = product.k;
  const int packing = product.packing();
  const int panel_depth = slice_depth_for(ceil_div(k, packing));
  const int slice_depth = panel_depth * packing;
  const int widest = std::min(kBlockFloats / panel_depth, columns_for_a_thread(cpu, product));
  const int block_width = part_size(n, widest, kPanelWidth);
  const Index slice_floats = Index{panel_depth} * block_width;
  const auto slices = static_cast<int>(std::max<Index>(kBlockFloats / slice_floats, 1));
  const int block_depth = slices * slice_depth;
  const Index bands_per_block = ceil_div(m, kBandRows);
  const Index bands = bands_per_block * ceil_div(n, block_width);
  const Index band_work = Index{std::min(m, kBandRows)} * std::min(n, block_width) * k;

  cpu.parallel_for(bands, ceil_div(kWorthAThread, band_work), [&](Share share) {
    const Index packed_floats = slices * slice_floats;
    float* panels = cpu.scratch(share.worker, packed_floats + kMaxSliceDepth * kBandPitch);
    for (Index band = share.begin; band < share.end;) {
      const Index run = std::min(share.end - band, bands_per_block - band % bands_per_block);
      const Index row = band % bands_per_block * kBandRows;
      const Index column = band / bands_per_block * block_width;
      const auto rows = static_cast<int>(std::min(run * kBandRows, m - row));
      const auto width = static_cast<int>(std::min<Index>(block_width, n - column));
      for (int done = 0; done < k; done += block_depth) {
        multiply_block(product,
                       {.a = product.a.from(row, done),
                        .b = product.b.from(done, column),
                        .c = product.c + row * n + column,
                        .rows = rows,
                        .width = width,
                        .depth = std::min(block_depth, k - done),
                        .accumulate = done > 0,
                        .slice_depth = slice_depth,
                        .slice_floats = slice_floats,
                        .panels = panels},
                       panels + packed_floats);
      }
      band += run;
    }
  });
}

// In a layer's forward pass b is the large operand, and transposed. Then c^T = b^T a^T lets it be
// read in place, if transposing the result is less work than that saves.
void multiply_either_way(Cpu& cpu, const DenseProduct& product) {
  const Index m = product.m;
  const Index n = product.n;
  const bool b_transposed = product.b.row_step == 1;
  const Index packing_saved = (n - m) * product.k;
  const bool pays = m >= kPanelWidth && packing_saved >= 2 * m * n;
  if (!b_transposed || !pays) return multiply_in_blocks(cpu, product);

  const auto turned = cpu.allocate<float>(n * m);
  multiply_in_blocks(cpu, {product.b.transposed(), product.a.transposed(), turned.get(), product.n,
                           product.m, product.k, product.elements});
  cpu.parallel_for(ceil_div(m, simd::kLanes), Cpu::kGrain / simd::kLanes / n, [&](Share share) {
    const Index first = share.begin * simd::kLanes;
    const auto rows = static_cast<int>(std::min(share.end * simd::kLanes, m) - first);
    copy_transposed({turned.get() + first, 1, m}, rows, product.n, product.c + first * n, n);
  });
}

DenseProduct product_of(const Matmul& op, Index batch) {
  const float* a = op.a + batch * op.m * op.k;
  const float* b = op.b + batch * op.k * op.n;
  return {.a = op.a_transposed ? StridedMatrix{a, 1, op.m} : StridedMatrix{a, op.k, 1},
          .b = op.b_transposed ? StridedMatrix{b, 1, op.k} : StridedMatrix{b, op.n, 1},
          .c = op.c + batch * op.m * op.n,
          .m = op.m,
          .n = op.n,
          .k = op.k,
          .elements = Elements::float32};
}

// Many small products: each thread takes whole ones, and packs all of b at once.
void multiply_side_by_side(Cpu& cpu, const Matmul& op) {
  const Index work = Index{op.m} * op.n * op.k;
  cpu.parallel_for(op.batches, ceil_div(kWorthAThread, work), [&](Share share) {
    float* panels = cpu.scratch(share.worker, Index{op.k} * round_up(op.n, kPanelWidth));
    for (Index batch = share.begin; batch < share.end; ++batch) {
      const DenseProduct product = product_of(op, batch);
      pack_panels(product.b, op.k, op.n, panels);
      multiply({.a = product.a,
                .panels = panels,
                .c = product.c,
                .c_row_step = op.n,
                .rows = op.m,
                .width = op.n,
                .depth = op.k,
                .accumulate = false,
                .panel_step = Index{op.k} * kPanelWidth});
    }
  });
}

}  // namespace

void Matmul::run(Cpu& cpu) const {
  const bool b_is_small = k <= kMaxSliceDepth && Index{k} * n <= kBlockFloats;
  if (batches > 1 && b_is_small) return multiply_side_by_side(cpu, *this);

  const bool in_bf16 = cpu.precisions.dense == Precision::bf16;
  for (int batch = 0; batch < batches; ++batch) {
    DenseProduct product = product_of(*this, batch);
    if (in_bf16) product.elements = Elements::bf16_pairs;
    multiply_either_way(cpu, product);
  }
}

}  // namespace slender::kernels
