// The inverses of T + shift I, for a symmetric tridiagonal T and each shift of shifts.hpp.
//
// None is ever formed. Elimination gives T + shift I = L D L^T, where L has ones on its diagonal
// and one multiplier below each. So a trace, or a product with a vector, is one sweep each way.
#pragma once

#include "kernels/erank/shifts.hpp"
#include "kernels/gram/reflections.hpp"

namespace slender::kernels {

using ForEachShift = Eigen::Array<double, kShiftCount, 1>;

class ShiftedInverses {
 public:
  ShiftedInverses() = default;

  ShiftedInverses(const std::vector<double>& diagonal, const std::vector<double>& beside)
      : multipliers_(kShiftCount, diagonal.size()), inverse_pivots_(kShiftCount, diagonal.size()) {
    ForEachShift shifts;
    for (int shift = 0; shift < kShiftCount; ++shift) shifts[shift] = kShifts[shift].shift;
    ForEachShift eliminated = ForEachShift::Zero();
    for (Index i = 0; i < size(); ++i) {
      const double link = i + 1 < size() ? beside[i] : 0;
      inverse_pivots_.col(i) = 1 / (diagonal[i] + shifts - eliminated);
      multipliers_.col(i) = link * inverse_pivots_.col(i);
      eliminated = link * multipliers_.col(i);
    }
  }

  // Each element of an inverse's diagonal follows from the one below it.
  ForEachShift traces() const {
    ForEachShift element = ForEachShift::Zero();
    ForEachShift sum = ForEachShift::Zero();
    for (Index i = size() - 1; i >= 0; --i) {
      element = inverse_pivots_.col(i) + multipliers_.col(i).square() * element;
      sum += element;
    }
    return sum;
  }

  // Some rows times the weighted sum of all the inverses.
  Strip multiply(const Strip& rows, const ForEachShift& weights) const {
    Strip sum = Strip::Zero(kStripRows, size());
    Strip halfway(kStripRows, size());
    for (int shift = 0; shift < kShiftCount; ++shift) {
      StripColumn carried = StripColumn::Zero();
      for (Index i = 0; i < size(); ++i) {
        carried = rows.col(i) - (i > 0 ? multipliers_(shift, i - 1) : 0) * carried;
        halfway.col(i) = weights[shift] * inverse_pivots_(shift, i) * carried;
      }
      for (Index i = size() - 1; i >= 0; --i) {
        carried = halfway.col(i) - multipliers_(shift, i) * carried;  // the last multiplier is 0
        sum.col(i) += carried;
      }
    }
    return sum;
  }

 private:
  using Factors = Eigen::Array<double, kShiftCount, Eigen::Dynamic>;

  Index size() const { return multipliers_.cols(); }

  Factors multipliers_;
  Factors inverse_pivots_;
};

}  // namespace slender::kernels
