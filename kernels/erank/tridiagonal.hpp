// Eigenvalues of a symmetric tridiagonal matrix, by the implicit QR method with Wilkinson's shift.
//
// Eigen has this too, but must be told beforehand whether vectors are wanted. This one keeps its
// rotations instead, so that a backward pass can make the vectors later, or not at all.
#pragma once

#include <cmath>
#include <vector>

namespace slender::kernels {

// Turns basis vectors `column` and `column + 1`, u and v, into c u + s v and c v - s u.
struct Rotation {
  double cosine;
  double sine;
  int column;
};

class Tridiagonal {
 public:
  // The matrix's norm must be about 1.
  Tridiagonal(std::vector<double> diagonal, std::vector<double> beside)
      : diagonal_(std::move(diagonal)), beside_(std::move(beside)) {}

  // The eigenvalues in no order, or none if they do not converge. `rotations` may be null.
  std::vector<double> solve(std::vector<Rotation>* rotations) {
    // A Gram matrix is only known to this absolute accuracy, so more would be wasted.
    const auto negligible = [&](int i) { return std::abs(beside_[i]) <= 1e-17; };
    const int size = static_cast<int>(diagonal_.size());
    int chases_left = 30 * size;
    for (int last = size - 1; last > 0;) {
      if (negligible(last - 1)) {
        --last;
        continue;
      }
      if (chases_left-- == 0) return {};
      int first = last - 1;
      while (first > 0 && !negligible(first - 1)) --first;
      chase(first, last, rotations);
    }
    return diagonal_;
  }

 private:
  // The first rotation makes a bulge beside the band, and the others push it out at the bottom.
  void chase(int first, int last, std::vector<Rotation>* rotations) {
    double* d = diagonal_.data();
    double* e = beside_.data();
    const double half_gap = (d[last - 1] - d[last]) / 2;
    const double corner = e[last - 1] * e[last - 1];
    const double shift =
        d[last] -
        corner / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + corner), half_gap));
    double kept = d[first] - shift;
    double bulge = e[first];
    double upper = d[first];
    double link = e[first];
    for (int k = first; k < last; ++k) {
      // The root and the division then run side by side; this chain's latency is the whole cost.
      const double squared = kept * kept + bulge * bulge;
      const double length = std::sqrt(squared);
      const double inverse = 1 / squared;
      const double cosine = squared > 0 ? kept * inverse * length : 1;
      const double sine = squared > 0 ? bulge * inverse * length : 0;
      if (k > first) e[k - 1] = length;
      const double mixed = sine * (d[k + 1] - upper) + 2 * link * cosine;
      d[k] = upper + sine * mixed;
      upper = d[k + 1] - sine * mixed;
      kept = cosine * mixed - link;
      if (k + 1 < last) {
        bulge = sine * e[k + 1];
        link = cosine * e[k + 1];
      }
      if (rotations != nullptr) rotations->push_back({cosine, sine, k});
    }
    d[last] = upper;
    e[last - 1] = kept;
  }

  std::vector<double> diagonal_;
  std::vector<double> beside_;
};

}  // namespace slender::kernels
