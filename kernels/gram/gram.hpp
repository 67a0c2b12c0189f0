// The float64 Gram matrix of x (rows x columns) with its column means removed, on the shorter side.
// x is converted a slice at a time, so the memory needed is that of the result.
#pragma once

#include <cmath>

#include "kernels/runtime/real_matrix.hpp"

namespace slender::kernels {

// A column's mean, and the factor that it is scaled by.
struct ColumnScaling {
  double mean;
  double scale;
};

struct Gram {
  SLENDER_HOST_DEVICE bool wide() const { return x.rows < x.columns; }
  // A wide matrix gets the means as one more row. The uncentred Gram matrix follows from that.
  SLENDER_HOST_DEVICE int side() const { return wide() ? x.rows + 1 : x.columns; }
  SLENDER_HOST_DEVICE int length() const { return wide() ? x.columns : x.rows; }

  // From sums about the first row, so that a constant column has a variance of exactly 0.
  SLENDER_HOST_DEVICE ColumnScaling scaling(Index column, double sum, double squares) const {
    const double offset = sum / x.rows;
    const double deviation = squares - sum * offset;
    return {x.at(0, column) + offset,
            !standardise ? 1 : (deviation > 0 ? 1 / std::sqrt(deviation) : 0)};
  }

  SLENDER_HOST_DEVICE double element(const ColumnScaling* scalings, Index row, Index column) const {
    const ColumnScaling& by = scalings[column];
    return (row < x.rows ? x.at(row, column) - by.mean : by.mean) * by.scale;
  }

  RealMatrix x;
  bool standardise;  // gives each column that is not constant a norm of 1
  // Both results are in host memory. Of the column-major matrix, the lower triangle is set.
  double* gram;
  ColumnScaling* column_scalings;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
