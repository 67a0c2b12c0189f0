// Eigenvalues of symmetric matrices on the host, by way of their tridiagonal form.
#pragma once

#include <cmath>
#include <vector>

#include "kernels/runtime/cpu.hpp"

namespace slender::kernels {

constexpr double kTooSmallToScale = 1e-300;

// A power of two that brings the largest magnitude near 1, so that no square overflows.
inline double unit_scale(double largest) {
  return largest > kTooSmallToScale ? std::exp2(-std::ceil(std::log2(largest))) : 1;
}

// Q^T A Q for an orthogonal Q that leaves the first axis where it is. So the form of A without its
// first row and column is this form without its own, and one reduction serves both matrices.
struct TridiagonalForm {
  // From the lower triangle of a column-major matrix. Only tests need to set the last argument.
  TridiagonalForm(const Cpu& cpu, std::vector<double> matrix, int side,
                  int most_in_one_stage = 1600);

  void drop_first_row_and_column();
  std::vector<double> eigenvalues(const Cpu& cpu) const;  // largest first

  std::vector<double> diagonal;
  std::vector<double> below;  // below[i] joins rows i and i + 1
};

}  // namespace slender::kernels
