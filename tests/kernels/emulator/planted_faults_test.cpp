// Each kernel here has a switch for one classic fault. With it off the kernel must give the right
// answer, and with it on the emulator must show the fault.
#include <algorithm>
#include <cmath>

#include "tests/kernels/emulator/support.hpp"

namespace slender::test {
namespace {

using namespace kernels;

bool all_equal(const std::vector<float>& values, float expected) {
  return std::ranges::all_of(values, [=](float value) { return value == expected; });
}

// Warp `reader` reads what the other warp overwrites.
__global__ void hand_over(float* out, int reader, bool with_barrier) {
  auto* shared = shared_memory<float>();
  if (warp_id() != reader) shared[lane_id()] = 1;
  __syncthreads();
  if (warp_id() != reader) shared[lane_id()] = 2;
  if (with_barrier) __syncthreads();
  if (warp_id() == reader) out[lane_id()] = shared[lane_id()];
}

TEST_CASE("a missing barrier shows, whichever warp reads") {
  const KeepSettings keep;
  using emulator::Order;
  for (const int reader : {0, 1}) {
    emulator::settings().order = reader == 0 ? Order::forward : Order::reversed;
    CHECK(all_equal(output_of(hand_over, 64, 32, reader, true), 2));
    CHECK(all_equal(output_of(hand_over, 64, 32, reader, false), 1));

    emulator::settings().order = Order::shuffled;
    int caught = 0;
    for (int launch = 0; launch < 20; ++launch) {
      caught += all_equal(output_of(hand_over, 64, 32, reader, false), 2) ? 0 : 1;
    }
    CHECK(caught > 0);
  }
}

__global__ void stage_through_shared(float* out, bool with_wait) {
  float* own = shared_memory<float>() + 4 * Index{threadIdx.x};
  float* global = out + 4 * Index{threadIdx.x};
  store_pack(own, Pack<4>{{3, 3, 3, 3}});  // so that stale data would pass for the copy
  store_pack(global, load_pack<4>(own));
  copy_async(own, global, true);
  commit_copies();
  if (with_wait) wait_for_copies<0>();
  __syncthreads();
  store_pack(global, load_pack<4>(own));
}

TEST_CASE("a missing cp.async wait gives NaN") {
  CHECK(all_equal(output_of(stage_through_shared, 32, 128, true), 3));
  CHECK(std::isnan(output_of(stage_through_shared, 32, 128, false)[0]));
}

__global__ void accumulate_in_shared(float* out, bool initialised) {
  float* own = shared_memory<float>() + threadIdx.x;
  if (initialised) *own = 0;
  *own += 1;
  out[threadIdx.x] = *own;
}

TEST_CASE("uninitialised shared memory gives NaN") {
  CHECK(all_equal(output_of(accumulate_in_shared, 32, 32, true), 1));
  CHECK(std::isnan(output_of(accumulate_in_shared, 32, 32, false)[0]));
}

__global__ void shuffle_in_a_branch(float* out, int lanes) {
  if (lane_id() < lanes) out[lane_id()] = __shfl_sync(kWholeWarp, 5.0F, 0);
}

TEST_CASE("a shuffle that some lanes skip is refused") {
  CHECK(all_equal(output_of(shuffle_in_a_branch, 32, 32, 32), 5));
  CHECK_THROWS_WITH(output_of(shuffle_in_a_branch, 32, 32, 16), says("only some lanes"));
}

__global__ void write_element(float* out, int position) { out[position] = 1; }

TEST_CASE("a write far out of bounds is fatal") {
  CHECK_FALSE(is_fatal([] { output_of(write_element, 1, 8, 7); }));
  CHECK(is_fatal([] { output_of(write_element, 1, 8, 1 << 28); }));
}

#ifdef __SANITIZE_ADDRESS__
__global__ void load_vector(float* out, int offset) { store_pack(out, load_pack<4>(out + offset)); }

__global__ void write_shared(float* /*out*/, int position) { shared_memory<float>()[position] = 1; }

TEST_CASE("under the sanitizers, so is one element out of bounds, or a misaligned vector") {
  CHECK(is_fatal([] { output_of(write_element, 1, 8, 8); }));
  CHECK_FALSE(is_fatal([] { output_of(write_shared, 1, 8, 255); }));
  CHECK(is_fatal([] { output_of(write_shared, 1, 8, 256); }));
  CHECK_FALSE(is_fatal([] { output_of(load_vector, 1, 8, 4); }));
  CHECK(is_fatal([] { output_of(load_vector, 1, 8, 1); }));
}
#endif

}  // namespace
}  // namespace slender::test
