#pragma once

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

// A row-major matrix to be measured. It may be float64, so that a user's values are not rounded
// first.
struct RealMatrix {
  SLENDER_HOST_DEVICE double at(Index row, Index column) const {
    const Index position = row * columns + column;
    return doubles ? static_cast<const double*>(data)[position]
                   : static_cast<const float*>(data)[position];
  }

  // For CPU kernels: calls body with the data as a pointer of its own type.
  template <class Body>
  void visit(const Body& body) const {
    doubles ? body(static_cast<const double*>(data)) : body(static_cast<const float*>(data));
  }

  const void* data;
  bool doubles;
  int rows;
  int columns;
};

}  // namespace slender::kernels
