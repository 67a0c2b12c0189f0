// The main loop of implicit GEMM: operands travel from global to shared memory one or two steps
// ahead of the arithmetic. With tensor cores they go by cp.async through a ring of three stages.
// The float32 path must run on cards without it, so there they wait in registers.
#pragma once

#include <algorithm>
#include <limits>

#include "kernels/conv/patches.cuh"
#include "kernels/conv/warp_product.cuh"
#include "kernels/runtime/cuda.hpp"

namespace slender::kernels {

template <class Tile, class Layout, Precision Math>
struct Pipeline {
  using Product = WarpProduct<Tile, Layout, Math>;
  static constexpr int kStages = Math == Precision::fp32 ? 1 : 3;
  static constexpr int kSecondOperand = Layout::floats(Tile::kRows);
  static constexpr int kStageFloats = kSecondOperand + Layout::floats(Tile::kColumns);
  static constexpr std::size_t kSharedBytes = sizeof(float) * kStages * kStageFloats;
  static constexpr int kChunksPerThread = (Tile::kRows + Tile::kColumns) * kQuads / Tile::kThreads;

  // for_each_chunk(step, visit) calls visit(number, offset in a stage, Chunk) on this thread's
  // chunks.
  template <class ForEachChunk>
  static __device__ __forceinline__ void run(int steps, const ForEachChunk& for_each_chunk,
                                             Product& product) {
    auto* stages = shared_memory<float>();
    if constexpr (kStages == 1) {
      Pack<4> waiting[kChunksPerThread];
      const auto fetch = [&](int number, int /*offset*/, const Chunk& chunk) {
        waiting[number] = chunk.inside ? load_constant_pack<4>(chunk.address) : Pack<4>{};
      };
      for_each_chunk(0, fetch);
      for (int step = 0; step < steps; ++step) {
        __syncthreads();  // the last step has been read
        for_each_chunk(step, [&](int number, int offset, const Chunk& /*chunk*/) {
          store_pack(stages + offset, waiting[number]);
        });
        __syncthreads();
        if (step + 1 < steps) for_each_chunk(step + 1, fetch);
        product.add(stages, stages + kSecondOperand);
      }
    } else {
      // A group is committed even when empty, so that the count to wait for never changes.
      const auto start_copies = [&](int step) {
        float* stage = stages + step % kStages * kStageFloats;
        if (step < steps) {
          for_each_chunk(step, [&](int /*number*/, int offset, const Chunk& chunk) {
            copy_async(stage + offset, chunk.address, chunk.inside);
          });
        }
        commit_copies();
      };
#pragma unroll
      for (int step = 0; step < kStages - 1; ++step) start_copies(step);
      for (int step = 0; step < steps; ++step) {
        wait_for_copies<kStages - 2>();
        // Everyone's copies have landed, and the stage to be refilled has been read.
        __syncthreads();
        start_copies(step + kStages - 1);
        const float* stage = stages + step % kStages * kStageFloats;
        product.add(stage, stage + kSecondOperand);
      }
    }
  }
};

template <class Layout, Precision Math, class... Tiles>
struct TileChoice {
  // Calls launch(Tile{}) with the tile that the plan names, or else with the one that should take
  // least time: its padded area, with a charge for the operands that it loads. The largest does not
  // fit the 99 KB of a GeForce card.
  template <class Launch>
  static void pick(const Cuda& cuda, const ConvPlan& plan, Index rows, Index columns,
                   const Launch& launch) {
    constexpr Index kLoadCharge = 64;
    constexpr Index kNever = std::numeric_limits<Index>::max();
    const Index costs[] = {Pipeline<Tiles, Layout, Math>::kSharedBytes > cuda.most_shared_bytes()
                               ? kNever
                               : ceil_div(rows, Tiles::kRows) * ceil_div(columns, Tiles::kColumns) *
                                     (Tiles::kRows * Tiles::kColumns +
                                      kLoadCharge * (Tiles::kRows + Tiles::kColumns))...};
    const Index named = plan.tile % std::ssize(costs);
    const Index chosen = plan.tile >= 0 && costs[named] != kNever
                             ? named
                             : std::min_element(costs, std::end(costs)) - costs;
    Index number = 0;
    ((number++ == chosen ? launch(Tiles{}) : void()), ...);
  }
};

// What the two kernels take: channel counts are multiples of four, so that chunks are aligned.
struct ForwardGemm {
  PatchMatrix patches;
  PlainMatrix weights;  // a filter per row
  const float* bias;    // may be null
  float* y;
  PartMoments moments;  // without data if not wanted
};

void launch_forward_gemm(Cuda& cuda, const ForwardGemm& gemm, OwnedMoments* moments,
                         const ConvPlan& plan);
void launch_weight_gemm(Cuda& cuda, const PatchMatrix& patches, const PlainMatrix& dy,
                        float* dweights, const ConvPlan& plan);

}  // namespace slender::kernels
