#include "kernels/emulator/traffic.hpp"

#include "engine/slender.hpp"
#include "tests/kernels/emulator/support.hpp"

namespace slender::test {
namespace {

using namespace kernels;

__global__ void strided(float* out, int stride) {
  shared_memory<float>()[lane_id() * stride] = 1;
  __syncthreads();
  out[lane_id() * stride] = 1;
}

__global__ void in_packs(float* out, int stride) {
  store_pack(shared_memory<float>() + lane_id() * stride, load_pack<4>(out + Index{4} * lane_id()));
}

TEST_CASE("strides cost the conflicts and sectors that the CUDA manual says") {
  if (!emulator::can_count_traffic()) return;
  const auto counted = [](auto kernel, int stride) {
    return emulator::count_traffic([&] { output_of(kernel, 32, 256, stride); });
  };
  for (const auto& [stride, conflicts, sectors] :
       {std::array{0, 0, 1}, {1, 0, 4}, {2, 1, 8}, {3, 0, 12}, {8, 7, 32}}) {
    const emulator::Traffic traffic = counted(strided, stride);
    CHECK(std::array{traffic.shared_requests, traffic.bank_conflicts, traffic.sectors} ==
          std::array<std::int64_t, 3>{1, conflicts, sectors});
  }
  CHECK((counted(in_packs, 4).bank_conflicts == 0 && counted(in_packs, 4).sectors == 16));
  CHECK(counted(in_packs, 8).bank_conflicts == 4);
}

TEST_CASE("no pass of a convolution has a bank conflict, at any tile or precision") {
  if (!emulator::can_count_traffic()) return;
  for (const Precision precision : {Precision::fp32, Precision::tf32, Precision::bf16}) {
    for (int tile = 0; tile < ConvPlan::kTiles; ++tile) {
      const Device device = Device::cuda(0, {precision, precision});
      const Tensor x = Tensor::full(device, {1, 4, 4, 8}, 1).require_grad();
      const Tensor loss =
          sum(conv2d(x, x.clone().require_grad(), {}, {1, 1, {ConvPlan::Route::gemm, tile}}));
      const emulator::Traffic traffic = emulator::count_traffic([&] { loss.backward(); });
      CHECK((traffic.shared_requests > 0 && traffic.bank_conflicts == 0));
    }
  }
}

}  // namespace
}  // namespace slender::test
