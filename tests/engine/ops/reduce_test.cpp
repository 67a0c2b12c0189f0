#include "tests/support/test.hpp"

namespace slender::test {
namespace {

enum class Fold { sum, mean, max };

Array fold_axis(const Array& x, int axis, Fold fold) {
  Shape shape = x.shape;
  const int length = std::exchange(shape[axis], 1);
  const Index inner = shape.count(axis, shape.rank());
  Array y{shape, std::vector<double>(shape.count(), fold == Fold::max ? -INFINITY : 0)};
  for (Index i = 0; i < x.count(); ++i) {
    double& total = y[i / (inner * length) * inner + i % inner];
    total = fold == Fold::max ? std::max(total, x[i])
                              : total + x[i] / (fold == Fold::mean ? length : 1);
  }
  return y;
}

TEST_CASE("reductions along an axis") {
  const std::pair<Shape, int> cases[] = {{{1}, 0},         {{5, 7}, 0},      {{5, 7}, 1},
                                         {{3, 70, 67}, 1}, {{1'100, 33}, 0}, {{2, 17'000}, 1}};
  for (const auto& [shape, axis] : cases) {
    const auto check = [&, along = axis, of = shape](Tensor (*op)(const Tensor&, int), Fold fold) {
      check_op({{Array::normal(of, 1, 1)},
                [=](const Tensors& in) { return op(in[0], along); },
                [=](const Arrays& in) { return fold_axis(in[0], along, fold); },
                1e-5,
                1e-3});  // finite differences of a long sum are noisy
    };
    check(sum, Fold::sum);
    check(mean, Fold::mean);
    check(max, Fold::max);
  }
}

TEST_CASE("reductions of everything", "[small][launches]") {
  const auto check = [](Tensor (*op)(const Tensor&), Fold fold) {
    check_op({{Array::normal({4, 3, 5}, 1, 1)},
              [=](const Tensors& in) { return op(in[0]); },
              [=](const Arrays& in) {
                return Array{{}, fold_axis({{60}, in[0].values}, 0, fold).values};
              }});
  };
  check(sum, Fold::sum);
  check(mean, Fold::mean);
  check(max, Fold::max);
}

TEST_CASE("equal maxima share the gradient, and a NaN wins") {
  const Device device = test_device();
  const Tensor x = Tensor::from<float>(device, {3}, {2, 1, 2}).require_grad();
  max(x).backward();
  CHECK(x.grad().download() == std::vector<float>{0.5, 0, 0.5});
  CHECK(std::isnan(max(Tensor::from<float>(device, {3}, {1, NAN, 2})).item()));
}

}  // namespace
}  // namespace slender::test
