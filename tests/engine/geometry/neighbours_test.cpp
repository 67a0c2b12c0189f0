#include "engine/geometry/neighbours.hpp"

#include <numeric>

#include "engine/geometry/gram_matrix.hpp"
#include "engine/ops/neighbours.hpp"
#include "kernels/neighbours/kd_tree.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

void check_neighbours(const Array& x, int k, bool doubles = false) {
  const Device device = test_device();
  const Tensor tensor = doubles ? Tensor::from(device, x.shape, x.values) : x.on(device);
  const Array stored = doubles ? x : Array::of(tensor);
  const NeighbourTable table(tensor, distinct_rows(tensor), k);
  const Index columns = x.shape[1];
  int wrong = 0;
  for (int point = 0; point < table.count(); ++point) {
    std::vector<std::pair<double, int>> all;
    for (int other = 0; other < table.count(); ++other) {
      double sum = 0;
      for (Index i = 0; i < columns; ++i) {
        const double gap =
            stored[table.rows[point] * columns + i] - stored[table.rows[other] * columns + i];
        sum += gap * gap;
      }
      if (other != point) all.emplace_back(std::sqrt(sum), other);
    }
    std::partial_sort(all.begin(), all.begin() + table.k, all.end());
    for (int rank = 0; rank < table.k; ++rank) {
      const bool same = table.neighbours_of(point)[rank] == all[rank].second &&
                        std::abs(table.distances_of(point)[rank] / all[rank].first - 1) < 1e-13;
      wrong += same ? 0 : 1;
    }
  }
  CAPTURE(fmt::format("{}", x.shape), k, doubles);
  CHECK(table.k == std::min(k, table.count() - 1));
  CHECK(wrong == 0);
}

TEST_CASE("neighbours on random shapes", "[small]") {
  check_property(8, [] {
    check_neighbours(Array::normal({pick(2, 140), pick(1, 70)}, 1), pick(1, 20), pick(0, 1) == 1);
  });
}

TEST_CASE("neighbours over many tiles, rounds and pieces", "[launches][t4]") {
  check_neighbours(Array::normal({on_cuda() ? 500 : 1'000, 5}, 1), 2);
  check_neighbours(Array::normal({300, 3}, 1), 64);
  check_neighbours(Array::normal({40, on_cuda() ? 600 : 4'200}, 1), 3);
}

// CUDA sorts a point's candidates in rows of 32. These keep 32, 33, 64 and 65 of them.
TEST_CASE("candidates that end at or just past a row of lanes") {
  for (const int k : {16, 17, 42, 43}) check_neighbours(Array::normal({150, 3}, k), k);
}

TEST_CASE("the Gram matrix gives the neighbours that a search finds, or leaves it to the search") {
  const Shape shape{40, 300};
  Array close_pair = Array::normal(shape, 1);
  for (int i = 0; i < shape[1]; ++i) close_pair[i] = close_pair[shape[1] + i] * (1 + 1e-6);
  Array bits = Array::normal(shape, 2);  // whose distances tie
  for (double& value : bits.values) value = value > 0 ? 1 : 0;

  for (const Array& values : {Array::normal(shape, 3), close_pair, bits}) {
    const Tensor x = values.on(test_device());
    const auto gram = std::make_shared<const GramMatrix>(x, false);
    for (const int k : {5, 39}) {
      const NeighbourTable searched(x, distinct_rows(x), k);
      const NeighbourTable read(x, distinct_rows(x), k, Metric::euclidean, gram);
      CHECK(read.neighbours == searched.neighbours);
      const auto agree = [](double a, double b) { return std::abs(a / b - 1) < 1e-12; };
      CHECK(std::ranges::equal(read.distances, searched.distances, agree));
    }
  }
}

TEST_CASE("neighbours where a rounded product fails") {
  const Shape shape{90, 6};
  check_neighbours(Array::normal(shape, 1, 1e6), 4);
  for (const double scale : {1e-28, 1e-15, 1e15, 1e28})
    check_neighbours(Array::normal(shape, 1, 0, scale), 4);

  Array clusters = Array::normal(shape, 2);
  Array last_bits = clusters;
  Array last_double_bits = clusters;
  for (Index at = 0; at < shape.count(); ++at) {
    const double cluster = at / 6 % 2 == 0 ? 1 : -1;
    clusters[at] += 1e5 * cluster;
    last_bits[at] = cluster * (1 + std::round(std::abs(9 * last_bits[at])) * 0x1p-23);
    last_double_bits[at] = cluster * (1 + std::round(std::abs(9 * last_double_bits[at])) * 0x1p-52);
  }
  check_neighbours(clusters, 4);
  check_neighbours(last_bits, 4);
  check_neighbours(last_double_bits, 4, true);
}

// On a lattice that is shaken by less than fp16's error, the screen puts a point's four nearest in
// the wrong order. Only the allowance for that error finds the right two.
TEST_CASE("neighbours that fp16 cannot tell apart") {
  Array lattice = Array::normal({121, 2}, 1, 0, 1e-4);
  for (int point = 0; point < 121; ++point) {
    lattice[2 * point] += 0.37 * (point / 11);
    lattice[2 * point + 1] += 0.37 * (point % 11);
  }
  check_neighbours(lattice, 2);
}

TEST_CASE("a few points, or all, that only a full scan can settle", "[small]") {
  Array some = Array::normal({300, 20}, 1);
  Array all = Array::normal({700, 2}, 2, 0, 1e-6);
  for (Index at = 0; at < Index{37} * 20; ++at) some[at] = 3 + 1e-6 * some[at];
  for (Index at = 0; at < all.count(); ++at) all[at] += at < 20 ? 1 : 0;
  check_neighbours(some, 3);
  check_neighbours(all, 2);
}

TEST_CASE("of equally distant neighbours, the first come first") {
  Array corners = Array::zeros({40, 40});
  for (Index i = 0; i < 40; ++i) corners[i * 41] = 1;
  check_neighbours(corners, 3);
}

// Each of these rows has dozens of others equally far, more than the screen keeps. The normal rows
// among them are settled at once.
TEST_CASE("rows of two ones, whose ties take a second pass over some of the tiles", "[cpu]") {
  HostRandom random(1, Purpose::other);
  Array x = Array::normal({1'300, 50}, 1, 3);
  for (Index row = 0; row < x.shape[0]; ++row) {
    if (row % 4 == 0) continue;
    std::fill_n(&x[row * 50], 50, 0);
    for (int turn = 0; turn < 2; ++turn)
      x[row * 50 + static_cast<Index>(50 * random.uniform())] = 1;
  }
  check_neighbours(x, 5);
}

TEST_CASE("queries find their neighbours among the other points only") {
  const Device device = test_device();
  constexpr int kWanted = 3;
  for (const auto& [count, queries] :
       {std::pair{7, 4}, {200, 40}, {on_cuda() ? 90 : 900, on_cuda() ? 70 : 450}}) {
    // Few distinct values on a line, so that most lists end in a tie.
    Array x = Array::normal({count, 1}, 1);
    for (double& value : x.values) value = std::round(4 * value);
    std::vector<std::int32_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    const Tensor points = x.on(device);

    std::vector<std::int32_t> expected;
    for (int query = 0; query < queries; ++query) {
      std::vector<std::int32_t> others(all.begin() + queries, all.end());
      std::ranges::stable_sort(others, {},
                               [&](int other) { return std::abs(x[other] - x[query]); });
      for (int rank = 0; rank < kWanted; ++rank) expected.push_back(others[rank] - queries);
    }
    CHECK(nearest_rows(slice(points, 0, 0, queries), slice(points, 0, queries, count), kWanted) ==
          expected);
  }
}

TEST_CASE("the KD-tree finds the same lists, on ties and far from the origin too") {
  const Shape shape{2'100, 3};
  REQUIRE(kernels::kd_tree_pays(shape[0], shape[1]));
  check_neighbours(Array::normal(shape, 1), 20);
  Array grid = Array::zeros(shape);
  for (Index row = 0; row < shape[0]; ++row) {
    for (const auto& [column, step] : {std::pair{0, 1}, {1, 13}, {2, 169}})
      grid[row * 3 + column] = 1e9 + static_cast<double>(row / step % 13);
  }
  check_neighbours(grid, 9, true);
}

TEST_CASE("repeated rows are found, minus zero among them, and a NaN is refused") {
  const Device device = test_device();
  CHECK(distinct_rows(Tensor::from<float>(device, {5, 2}, {1, 0, 2, 3, 1, -0.0F, 0, 1, 2, 3})) ==
        std::vector<std::int32_t>{0, 1, 3});
  CHECK_THROWS_WITH(distinct_rows(Tensor::from<float>(device, {2, 1}, {1, NAN})), says("row 2"));
}

}  // namespace
}  // namespace slender::test
