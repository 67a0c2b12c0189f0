#include <bit>

#include "tests/support/plain_dense.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

void check_products(int m, int n, int k) {
  check_op({{Array::normal({m, k}, 1), Array::normal({k, n}, 2)},
            [](const Tensors& in) { return matmul(in[0], in[1]); },
            [](const Arrays& in) { return plain_product(in[0], in[1], false); }});
  check_op({{Array::normal({m, k}, 1), Array::normal({n, k}, 2), Array::normal({n}, 3)},
            [](const Tensors& in) { return linear(in[0], in[1], in[2]); },
            [](const Arrays& in) { return plain_linear(in[0], in[1], in[2]); }});
}

TEST_CASE("matmul and linear") {
  check_products(1, 1, 1);
  check_products(128, 64, 128);
  check_products(67, 131, 300);
  check_property(12, [] { check_products(pick(1, 20), pick(1, 70), pick(1, 40)); });
}

TEST_CASE("a tall linear layer, with a second one on its input", "[cpu]") {
  for (const auto& [inputs, outputs] : {std::pair{21, 37}, {300, 5}, {3, 270}}) {
    check_op({{Array::normal({403, inputs}, 1), Array::normal({outputs, inputs}, 2),
               Array::normal({outputs}, 3)},
              [](const Tensors& in) {
                const Tensor x = 1 * in[0];
                return linear(x, in[1], in[2]) + linear(x, in[1], in[2]) +
                       linear(in[0].detach(), in[1], in[2]) * 0;
              },
              [](const Arrays& in) {
                Array y = plain_linear(in[0], in[1], in[2]);
                for (double& value : y.values) value *= 2;
                return y;
              }});
  }
}

// Each matrix of the result, from the matrices of a and b that NumPy's rules pair up for it.
void check_stacked_product(const Shape& a, const Shape& b, const Shape& result) {
  const auto matrix_of = [=](const Array& stack, Index number) {
    Index own = 0;
    for (int axis = result.rank() - 1; axis >= 2; --axis) {
      const int extent = stack.shape.extent_from_end(axis);
      const Index place = number / result.count(result.rank() - axis, result.rank() - 2);
      own = own * extent + place % result.extent_from_end(axis) % extent;
    }
    const Shape shape{stack.shape.end() - 2, stack.shape.end()};
    const auto first = stack.values.begin() + own * shape.count();
    return Array{shape, {first, first + shape.count()}};
  };
  check_op({{Array::normal(a, 1), Array::normal(b, 2)},
            [](const Tensors& in) { return matmul(in[0], in[1]); },
            [=](const Arrays& in) {
              Array y{result, {}};
              for (Index number = 0; number < result.count(0, result.rank() - 2); ++number) {
                const Array c =
                    plain_product(matrix_of(in[0], number), matrix_of(in[1], number), false);
                y.values.insert(y.values.end(), c.values.begin(), c.values.end());
              }
              return y;
            }});
}

TEST_CASE("matmul and linear take leading axes", "[small]") {
  check_stacked_product({2, 3, 5, 7}, {2, 3, 7, 19}, {2, 3, 5, 19});
  check_stacked_product({2, 3, 5, 7}, {7, 4}, {2, 3, 5, 4});
  check_stacked_product({5, 7}, {3, 7, 4}, {3, 5, 4});
  check_stacked_product({2, 1, 5, 1}, {3, 1, 4}, {2, 3, 5, 4});
  check_stacked_product({2, 3, 300}, {2, 300, 5}, {2, 3, 5});  // too deep to pack at once
  for (const Shape& shape : {Shape{7}, Shape{2, 5, 7}}) {
    check_op({{Array::normal(shape, 1), Array::normal({3, 7}, 2), Array::normal({3}, 3)},
              [](const Tensors& in) { return linear(in[0], in[1], in[2]); },
              [=](const Arrays& in) {
                const Array rows{{static_cast<int>(shape.count() / 7), 7}, in[0].values};
                Array y{shape, plain_linear(rows, in[1], in[2]).values};
                y.shape.back() = 3;
                return y;
              }});
  }
}

// Each of the two layers adds its gradient to whatever x has received before it.
TEST_CASE("two linear layers on one input", "[small][launches]") {
  for (const int outputs : {3, 40}) {
    check_op(
        {{Array::normal({5, 7}, 1), Array::normal({outputs, 7}, 2), Array::normal({outputs}, 3)},
         [](const Tensors& in) {
           const Tensor x = 2 * in[0];
           return linear(x, in[1], in[2]) + linear(x, in[1], in[2]);
         },
         [](const Arrays& in) {
           Array y = plain_product(in[0], in[1], true);
           for (Index i = 0; i < y.count(); ++i) y[i] = 4 * y[i] + in[2][i % in[2].count()] * 2;
           return y;
         }});
  }
}

TEST_CASE("products of several blocks each way, and those that the CPU transposes", "[cpu]") {
  check_products(70, 150, 301);
  check_products(9, 1'100, 70);
  check_products(53, 30, 2'300);  // a narrow block has several slices
}

TEST_CASE("a row's products have the same bits in a batch of any size", "[cpu]") {
  const Device device = test_device();
  const Tensor x = Array::normal({500, 300}, 1).on(device);
  const Tensor weight = Array::normal({70, 300}, 2).on(device);
  const Tensor bias = Array::normal({70}, 3).on(device);
  const Tensor in_tall_batch = linear(x, weight, bias).view({3, 70});
  CHECK(linear(x.view({3, 300}), weight, bias).download() == in_tall_batch.download());
}

// By arithmetic, where the kernel works on the bits. nearbyint takes a tie to the even side.
Array rounded_to_bf16(Array x) {
  for (double& value : x.values) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    value = std::ldexp(std::nearbyint(256 * fraction), exponent - 8);
  }
  return x;
}

Array transposed(const Array& x) {
  Array turned = Array::zeros({x.shape[1], x.shape[0]});
  for (Index at = 0; at < x.count(); ++at)
    turned[at % x.shape[1] * x.shape[0] + at / x.shape[1]] = x[at];
  return turned;
}

// A CPU without the instruction uses a stand-in for it.
TEST_CASE("bf16 products are the exact ones of the rounded factors", "[small][bf16]") {
  const Device device = test_device();
  device.backend().precisions.dense = Precision::bf16;
  const auto check_layer = [&](int m, int n, int k) {
    CAPTURE(m, n, k);
    const Array x = Array::normal({m, k}, 1);
    const Array w = Array::normal({n, k}, 2);
    const Array dy = Array::normal({m, n}, 3);
    const Tensors in{x.on(device).require_grad(), w.on(device).require_grad()};
    const Tensor y = linear(in[0], in[1]);
    sum(y * dy.on(device)).backward();
    const auto expected = [](const Array& a, const Array& b) {
      return plain_product(rounded_to_bf16(a), rounded_to_bf16(b), false);
    };
    CHECK(relative_error(y, expected(x, transposed(w))) < 1e-5);
    CHECK(relative_error(in[0].grad(), expected(dy, w)) < 1e-5);
    CHECK(relative_error(in[1].grad(), expected(transposed(dy), x)) < 1e-5);
  };
  check_layer(1, 1, 1);
  check_layer(65, 131, 601);
  check_property(8, [&] { check_layer(pick(1, 20), pick(1, 70), pick(1, 40)); });

  const auto times_one = [&](float value) {
    return matmul(Tensor::full(device, {1, 1}, value), Tensor::full(device, {1, 1}, 1)).item();
  };
  CHECK(times_one(257) == 256);  // both are ties
  CHECK(times_one(259) == 260);
  CHECK(std::isnan(times_one(std::bit_cast<float>(0x7FFFFFFF))));
  CHECK(times_one(-INFINITY) == -INFINITY);
}

TEST_CASE("factors that do not fit are named") {
  const Tensor x = Tensor::full(test_device(), {2, 3}, 1);
  CHECK_THROWS_WITH(matmul(x, x), says("matmul: shapes [2, 3] and [2, 3] do not fit"));
}

}  // namespace
}  // namespace slender::test
