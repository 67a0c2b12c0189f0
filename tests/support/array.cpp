#include "tests/support/array.hpp"

#include <algorithm>
#include <cmath>

#include "engine/random.hpp"

namespace slender::test {

Array Array::normal(const Shape& shape, int seed, double mean, double deviation) {
  HostRandom random(seed, Purpose::other);
  Array array = zeros(shape);
  for (double& value : array.values) value = static_cast<float>(mean + deviation * random.normal());
  return array;
}

Array Array::of(const Tensor& tensor) {
  const std::vector<float> values = tensor.download();
  return {tensor.shape(), {values.begin(), values.end()}};
}

Tensor Array::on(const Device& device) const {
  return Tensor::from<float>(device, shape, {values.begin(), values.end()});
}

double relative_error(const Array& found, const Array& expected, double floor) {
  if (found.shape != expected.shape) return INFINITY;
  double largest_difference = 0;
  double size = floor;
  for (Index i = 0; i < expected.count(); ++i) {
    const double difference = std::abs(found[i] - expected[i]);
    if (!std::isfinite(difference)) return INFINITY;
    largest_difference = std::max(largest_difference, difference);
    size = std::max(size, std::abs(expected[i]));
  }
  return largest_difference / size;
}

}  // namespace slender::test
