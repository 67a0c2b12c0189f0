// Pins each operand's layout to the table of the PTX manual, given in docs/testing.md. A GEMM test
// cannot: it passes when A and B share a mistake.
#include <bit>

#include "tests/kernels/emulator/support.hpp"

namespace slender::test {
namespace {

using namespace kernels;

// Whole numbers that bf16 holds exactly, and that differ along every row and column.
float a_at(int row, int k) { return static_cast<float>((row * 5 + k * k * 3) % 17 - 8); }
float b_at(int k, int column) { return static_cast<float>((k * 7 + column * column) % 19 - 9); }

void store_c(float* out, const float (&c)[4]) {
  for (int i = 0; i < 4; ++i)
    out[(lane_id() / 4 + 8 * (i / 2)) * 8 + 2 * (lane_id() % 4) + i % 2] = c[i];
}

// The planted fault gives A the layout of C.
__global__ void multiply_tf32(float* out, bool faulty) {
  const int g = lane_id() / 4;
  const int t = lane_id() % 4;
  std::uint32_t a[4];
  std::uint32_t b[2];
  for (int i = 0; i < 4; ++i) {
    a[i] = to_tf32(faulty ? a_at(g + 8 * (i / 2), 2 * t + i % 2)
                          : a_at(g + 8 * (i % 2), t + 4 * (i / 2)));
  }
  for (int i = 0; i < 2; ++i) b[i] = to_tf32(b_at(t + 4 * i, g));
  float c[4] = {};
  mma_tf32(c, a, b);
  store_c(out, c);
}

__global__ void multiply_bf16(float* out) {
  const int g = lane_id() / 4;
  const int t = lane_id() % 4;
  const auto a_element = [&](int i) {
    return a_at(g + 8 * (i / 2 % 2), 2 * t + i % 2 + 8 * (i / 4));
  };
  const auto b_element = [&](int i) { return b_at(2 * t + i % 2 + 8 * (i / 2), g); };
  std::uint32_t a[4];
  std::uint32_t b[2];
  for (int i = 0; i < 4; ++i) a[i] = to_bf16_pair(a_element(2 * i), a_element(2 * i + 1));
  for (int i = 0; i < 2; ++i) b[i] = to_bf16_pair(b_element(2 * i), b_element(2 * i + 1));
  float c[4] = {};
  mma_bf16(c, a, b);
  store_c(out, c);
}

std::vector<float> expected_product(int depth) {
  std::vector<float> c(128);
  for (int at = 0; at < 128; ++at) {
    for (int k = 0; k < depth; ++k) c[at] += a_at(at / 8, k) * b_at(k, at % 8);
  }
  return c;
}

TEST_CASE("mma takes its fragments as documented, and a wrong layout shows") {
  CHECK(output_of(multiply_tf32, 32, 128, false) == expected_product(8));
  CHECK(output_of(multiply_tf32, 32, 128, true) != expected_product(8));
  CHECK(output_of(multiply_bf16, 32, 128) == expected_product(16));
}

// Lane l offers row 31 - l, whose word w holds 100 * row + w.
__global__ void load_rows(float* out) {
  auto* rows = shared_memory<float>();
  for (int w = 0; w < 4; ++w) rows[4 * lane_id() + w] = static_cast<float>(100 * lane_id() + w);
  __syncwarp();
  std::uint32_t words[4];
  load_matrices(words, rows + Index{4} * (31 - lane_id()));
  for (int j = 0; j < 4; ++j) out[4 * lane_id() + j] = std::bit_cast<float>(words[j]);
}

TEST_CASE("ldmatrix gives lane 4g + t word t of row g of each matrix") {
  const std::vector<float> found = output_of(load_rows, 32, 128);
  for (int at = 0; at < 128; ++at) {
    const int lane = at / 4;
    const int row = 31 - (8 * (at % 4) + lane / 4);
    CHECK(static_cast<int>(found[at]) == 100 * row + lane % 4);
  }
}

TEST_CASE("conversions round to nearest") {
  CHECK(std::bit_cast<float>(to_tf32(1 + 0x1.8p-11F)) == 1 + 0x1p-10F);
  CHECK(std::bit_cast<float>(to_tf32(1 + 0x1.8p-12F)) == 1);
  CHECK(to_bf16_pair(1 + 0x1p-8F, 1 + 0x1.8p-7F) == 0x3F823F80);  // both ties, to even
}

}  // namespace
}  // namespace slender::test
