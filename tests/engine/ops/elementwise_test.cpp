#include "tests/support/test.hpp"

namespace slender::test {
namespace {

// The element of `x` that NumPy's rules put at this position of a result.
double broadcast_at(const Array& x, const Shape& result, Index position) {
  Index offset = 0;
  for (int axis = x.shape.rank() - 1, out = result.rank() - 1; axis >= 0; --axis, --out) {
    offset += position % result[out] % x.shape[axis] * x.shape.count(axis + 1, x.shape.rank());
    position /= result[out];
  }
  return x[offset];
}

template <class Function>
void check_binary(const Shape& a, const Shape& b, const Shape& result, Function function) {
  check_op({{Array::normal(a, 1), Array::normal(b, 2, 6)},
            [=](const Tensors& in) { return function(in[0], in[1]); },
            [=](const Arrays& in) {
              Array y = Array::zeros(result);
              for (Index i = 0; i < y.count(); ++i) {
                y[i] = function(broadcast_at(in[0], result, i), broadcast_at(in[1], result, i));
              }
              return y;
            }});
}

void check_unary(Tensor (*op)(const Tensor&), double (*reference)(double), double mean = 0) {
  for (const Shape& shape : {Shape{}, Shape{3, 7}, Shape{9, 2'004}}) {
    check_op({{Array::normal(shape, 3, mean)},
              [=](const Tensors& in) { return op(in[0]); },
              [=](const Arrays& in) {
                Array y = in[0];
                for (double& value : y.values) value = reference(value);
                return y;
              }});
  }
}

TEST_CASE("arithmetic broadcasts as in NumPy") {
  const Shape shapes[][3] = {{{5, 8}, {5, 8}, {5, 8}},       {{7, 3}, {3}, {7, 3}},
                             {{7, 1}, {1, 13}, {7, 13}},     {{}, {33}, {33}},
                             {{2, 1, 5}, {3, 1}, {2, 3, 5}}, {{301, 131}, {131}, {301, 131}}};
  for (const auto& [a, b, result] : shapes) {
    check_binary(a, b, result, [](const auto& x, const auto& y) { return x + y; });
    check_binary(a, b, result, [](const auto& x, const auto& y) { return x - y; });
    check_binary(a, b, result, [](const auto& x, const auto& y) { return x * y; });
    check_binary(a, b, result, [](const auto& x, const auto& y) { return x / y; });
  }
}

TEST_CASE("functions of one tensor") {
  check_unary(square, [](double x) { return x * x; });
  check_unary(
      sqrt, [](double x) { return std::sqrt(x); }, 6);
  check_unary(exp, [](double x) { return std::exp(x); });
  check_unary(
      log, [](double x) { return std::log(x); }, 6);
  check_unary(tanh, [](double x) { return std::tanh(x); });
  check_unary(abs, [](double x) { return std::abs(x); });
  check_unary(relu, [](double x) { return std::max(x, 0.0); });
  check_unary([](const Tensor& x) { return 2 / (3 - x / 4 * 0.5F + 1); },
              [](double x) { return 2 / (3 - x / 4 * 0.5 + 1); });
}

TEST_CASE("ReLU passes a NaN on") {
  CHECK(std::isnan(relu(Tensor::full(test_device(), {}, NAN)).item()));
}

TEST_CASE("mismatched operands are named") {
  const Tensor x = Tensor::full(test_device(), {2, 3}, 1);
  CHECK_THROWS_WITH(x + Tensor::full(x.device(), {2}, 1), says("[2, 3] and [2] do not broadcast"));
  CHECK_THROWS_WITH(x + Tensor::full(test_device(), {2, 3}, 1), says("different Device"));
}

}  // namespace
}  // namespace slender::test
