#pragma once

#include "engine/tensor.hpp"

namespace slender {

// a [m, k] times b [k, n].
Tensor matmul(const Tensor& a, const Tensor& b);

// x [rows, in] times the transpose of weight [out, in], plus bias [out] if there is one.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

}  // namespace slender
