// Effective rank (Roy and Vetterli, 2007) of z (rows x columns), and its gradient.
//
// With the column means removed, z = U diag(s) V^T. Let S = sum s, p = s / S and H = -sum p ln p:
//   erank = exp(H),   d erank / dz = U diag(g) V^T,   g = -erank (ln p + H) / S.
// Nothing divides by a gap between singular values, so repeated ones are harmless. Constant rows
// have rank 1, and a NaN or an infinity in z gives NaN.
#pragma once

#include <cmath>

#include "kernels/runtime/contract.hpp"

namespace slender::kernels {

// Singular values at or below this share of the largest count as zero, in value and gradient.
constexpr double kRankCutoff = 1e-6;

// The formulas above, for one singular value at a time. Those cut off are passed as 0.
template <class Real>
struct SpectralEntropy {
  SLENDER_HOST_DEVICE static Real term(Real singular, Real total) {
    return singular > 0 ? -singular / total * std::log(singular / total) : 0;
  }

  SLENDER_HOST_DEVICE Real rank() const { return std::exp(entropy); }

  // g / s: the gradient is z V diag(weight) V^T, since U = z V / s.
  SLENDER_HOST_DEVICE Real weight(Real singular) const {
    return singular > 0 ? -rank() * (std::log(singular / total) + entropy) / total / singular : 0;
  }

  Real total;
  Real entropy;
};

// The side of the square basis that warm-starts the CUDA solver, or 0 where it takes none.
constexpr int erank_basis_size(int rows, int columns) {
  if (rows > 128 || columns > 128) return 0;
  return columns > 64 ? 128 : (columns > 32 ? 64 : 32);
}

struct Erank {
  const float* z;
  int rows;
  int columns;
  float* rank;

  // An orthogonal matrix, best the one that the last call left here for a similar z; the identity
  // is a cold start. Null starts cold too. It changes the time taken, and only the rounding of the
  // result. The CPU has no use for it.
  float* basis = nullptr;

  // Receives what the backward pass needs, in the back end's own layout. Null if there is none.
  Memory* saved = nullptr;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

// dz = drank * d erank / dz. Costs little when drank is 0, as it is inside a penalty's band.
struct ErankBackward {
  void* saved;
  int rows;
  int columns;
  const float* drank;
  float* dz;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
