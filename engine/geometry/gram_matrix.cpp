#include "engine/geometry/gram_matrix.hpp"

#include "engine/geometry/neighbours.hpp"

namespace slender {

GramMatrix::GramMatrix(const Tensor& x, bool standardise) {
  kernels::Gram kernel{as_matrix(x), standardise, nullptr, nullptr};
  rows = kernel.x.rows;
  wide = kernel.wide();
  stored_side = kernel.side();
  side = wide ? rows : stored_side;
  values.resize(Index{stored_side} * stored_side);
  scalings.resize(kernel.x.columns);
  kernel.gram = values.data();
  kernel.column_scalings = scalings.data();
  x.device().run(kernel);
}

}  // namespace slender
