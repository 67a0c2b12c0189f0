#include "tests/support/op_case.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/slender.hpp"
#include "tests/support/catch.hpp"

namespace slender::test {
namespace {

// Gradients are those of sum(weights * output), so that no two outputs count alike.
Array output_weights(const Shape& shape) { return Array::normal(shape, 1000); }

// The output, then each input's gradient.
Arrays forward_and_backward(const OpCase& op_case, const Device& device) {
  Tensors inputs;
  for (const Array& input : op_case.inputs) inputs.push_back(input.on(device).require_grad());
  const Tensor output = op_case.op(inputs);
  Arrays results{Array::of(output)};
  sum(output * output_weights(output.shape()).on(device)).backward();
  for (const Tensor& input : inputs) results.push_back(Array::of(input.grad()));
  return results;
}

double dot(const Array& a, const Array& b) {
  return std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0);
}

// The reference's central difference as one input moves along a direction.
double slope_along(const OpCase& op_case, std::size_t input, const Array& direction,
                   const Array& weights) {
  constexpr double kStep = 1e-8;  // small, so that a step seldom crosses a ReLU's corner
  const auto moved = [&](double step) {
    Arrays inputs = op_case.inputs;
    for (Index i = 0; i < direction.count(); ++i) inputs[input][i] += step * direction[i];
    return op_case.reference(inputs);
  };
  Array change = moved(kStep);
  const Array behind = moved(-kStep);
  for (Index i = 0; i < change.count(); ++i) change[i] -= behind[i];
  return dot(change, weights) / (2 * kStep);
}

// Single elements find a local fault, such as at an edge; a random direction covers all the rest.
void check_gradient(const OpCase& op_case, std::size_t input, const Array& gradient,
                    const Array& weights) {
  const Index count = gradient.count();
  double size = 1;
  for (const double value : gradient.values) size = std::max(size, std::abs(value));
  const Index probes = std::min<Index>(count, weights.count() < 5'000 ? 24 : 2);
  for (Index probe = 0; probe < probes; ++probe) {
    const Index element = probes == 1 ? 0 : probe * (count - 1) / (probes - 1);
    Array direction = Array::zeros(gradient.shape);
    direction[element] = 1;
    CAPTURE(input, element, gradient[element]);
    CHECK(std::abs(gradient[element] - slope_along(op_case, input, direction, weights)) <=
          op_case.gradient_tolerance * size);
  }
  const Array direction = Array::normal(gradient.shape, 2000);
  CAPTURE(input);
  CHECK(std::abs(dot(gradient, direction) - slope_along(op_case, input, direction, weights)) <=
        op_case.gradient_tolerance * size * std::sqrt(count));
}

}  // namespace

void check_op(const OpCase& op_case) {
  std::string shapes = name_of(op_case.precision);
  for (const Array& input : op_case.inputs) shapes += fmt::format(" {}", input.shape);
  CAPTURE(shapes);

  const Device device = test_device(op_case.precision);
  const Arrays results = forward_and_backward(op_case, device);
  REQUIRE(relative_error(results[0], op_case.reference(op_case.inputs)) <= op_case.tolerance);
  const Array weights = output_weights(results[0].shape);
  for (std::size_t input = 0; input < op_case.inputs.size(); ++input) {
    check_gradient(op_case, input, results[input + 1], weights);
  }

  // This run gets the first one's memory back from the pool, with its leftovers.
  const Arrays again = forward_and_backward(op_case, device);
  const Arrays on_cpu = on_cuda() ? forward_and_backward(op_case, Device::cpu(1)) : results;
  for (std::size_t result = 0; result < results.size(); ++result) {
    CAPTURE(result);
    CHECK(relative_error(again[result], results[result]) == 0);
    CHECK(relative_error(results[result], on_cpu[result], 1) <=
          2 * (result == 0 ? op_case.tolerance : op_case.gradient_tolerance));
  }
}

}  // namespace slender::test
