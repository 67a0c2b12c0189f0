#include "kernels/erank/routes.hpp"

namespace slender::kernels {
namespace {

template <class Op>
void route(Cuda& cuda, const Op& op) {
  if (erank_basis_size(op.rows, op.columns) > 0) return erank_by_jacobi(cuda, op);
  erank_by_gram(cuda, op);
}

}  // namespace

void Erank::run(Cuda& cuda) const { route(cuda, *this); }

void ErankBackward::run(Cuda& cuda) const { route(cuda, *this); }

}  // namespace slender::kernels
