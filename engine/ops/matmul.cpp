#include "engine/ops/matmul.hpp"

#include "engine/autograd.hpp"
#include "engine/ops/elementwise.hpp"
#include "kernels/matmul/matmul.hpp"

namespace slender {
namespace {

// A matrix as it enters a product.
struct Factor {
  int rows() const { return matrix.shape()[transposed ? 1 : 0]; }
  int columns() const { return matrix.shape()[transposed ? 0 : 1]; }
  Factor transpose() const { return {matrix, !transposed}; }

  Tensor matrix;
  bool transposed = false;
};

// Does nothing for an absent `out`, which is a gradient that nobody needs.
Tensor multiply(const Factor& a, const Factor& b, Tensor out) {
  if (!out) return out;
  out.device().run(kernels::Matmul{.a = a.matrix.data(),
                                   .b = b.matrix.data(),
                                   .c = out.data(),
                                   .m = a.rows(),
                                   .n = b.columns(),
                                   .k = a.columns(),
                                   .a_transposed = a.transposed,
                                   .b_transposed = b.transposed});
  return out;
}

Tensor product(const char* op, const Factor& a, const Factor& b) {
  const Device& device = common_device(op, {a.matrix, b.matrix});
  require(a.matrix.shape().rank() == 2 && b.matrix.shape().rank() == 2 && a.columns() == b.rows(),
          "{}: shapes {} and {} do not fit", op, a.matrix.shape(), b.matrix.shape());
  const Tensor y = multiply(a, b, Tensor::empty(device, {a.rows(), b.columns()}));

  return record(op, y, {a.matrix, b.matrix}, [a, b](const Tensor& output_gradient) {
    const Factor dy{output_gradient};
    const Tensor da = multiply(dy, b.transpose(), gradient_for(a.matrix));
    const Tensor db = b.transposed ? multiply(dy.transpose(), a, gradient_for(b.matrix))
                                   : multiply(a.transpose(), dy, gradient_for(b.matrix));
    return Gradients{da, db};
  });
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) { return product("matmul", {a}, {b}); }

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  Tensor y = product("linear", {x}, {weight, true});
  if (!bias) return y;
  require(bias.shape() == Shape{y.shape()[1]}, "linear: bias {} for weight {}", bias.shape(),
          weight.shape());
  return y + bias;
}

}  // namespace slender
