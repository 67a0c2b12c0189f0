// The float64 arrays that reference implementations work on.
#pragma once

#include <vector>

#include "engine/tensor.hpp"

namespace slender::test {

struct Array {
  static Array zeros(const Shape& shape) { return {shape, std::vector<double>(shape.count())}; }
  // Normal values, rounded to float32 so that a tensor can hold exactly the same.
  static Array normal(const Shape& shape, int seed, double mean = 0, double deviation = 1);
  static Array of(const Tensor& tensor);

  Tensor on(const Device& device) const;
  Index count() const { return shape.count(); }
  double& operator[](Index i) { return values[i]; }
  double operator[](Index i) const { return values[i]; }

  Shape shape;
  std::vector<double> values;
};

// The largest difference over the largest expected magnitude, or over `floor` if that is more.
// Infinite if the shapes differ or either side holds a NaN, so no bound passes.
double relative_error(const Array& found, const Array& expected, double floor = 1e-30);

inline double relative_error(const Tensor& found, const Array& expected, double floor = 1e-30) {
  return relative_error(Array::of(found), expected, floor);
}

}  // namespace slender::test
