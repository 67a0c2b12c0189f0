// out (outer x inner) = scale * the sum or maximum of x (outer x length x inner) along its middle.
#pragma once

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

struct Reduce {
  enum class Kind { sum, max };

  Kind kind;
  const float* x;
  float* out;
  Index outer;
  Index length;
  Index inner;
  float scale = 1;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
