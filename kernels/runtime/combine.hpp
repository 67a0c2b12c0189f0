// The ways in which a reduction combines two values.
#pragma once

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

struct Plus {
  template <class T>
  SLENDER_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

// Unlike fmax, passes a NaN on.
struct Larger {
  template <class T>
  SLENDER_HOST_DEVICE T operator()(T a, T b) const {
    return a > b || a != a ? a : b;  // NOLINT(misc-redundant-expression): the test for NaN
  }
};

}  // namespace slender::kernels
