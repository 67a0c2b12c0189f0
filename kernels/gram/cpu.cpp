// Threads convert a slice together, and then each adds its product to some bands of the result.
#include "kernels/runtime/cpu.hpp"

#include <Eigen/Core>

#include "kernels/gram/gram.hpp"

namespace slender::kernels {
namespace {

void find_scalings(const Cpu& cpu, const Gram& op) {
  cpu.parallel_for(op.columns, 64, [&](Share share) {
    const auto row = [&](Index number) {
      return Eigen::ArrayXf::Map(op.x + number * op.columns + share.begin, share.end - share.begin)
          .cast<double>();
    };
    const Eigen::ArrayXd pivots = row(0);
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(pivots.size());
    Eigen::ArrayXd squares = sums;
    for (Index number = 1; number < op.rows; ++number) {
      sums += row(number) - pivots;
      if (op.standardise) squares += (row(number) - pivots).square();
    }
    for (Index i = 0; i < pivots.size(); ++i)
      op.column_scalings[share.begin + i] = op.scaling(share.begin + i, sums[i], squares[i]);
  });
}

}  // namespace

void Gram::run(Cpu& cpu) const {
  constexpr Index kSlice = 512;
  constexpr Index kBand = 96;
  find_scalings(cpu, *this);
  const Index size = side();
  const Index bands = ceil_div(size, kBand);
  auto result = Eigen::MatrixXd::Map(gram, size, size);
  result.setZero();
  Eigen::MatrixXd slice;
  for (Index first = 0; first < length(); first += kSlice) {
    slice.resize(size, std::min(kSlice, length() - first));
    cpu.parallel_for(wide() ? size : slice.cols(), 16, [&](Share share) {
      for (Index row = share.begin; row < share.end; ++row) {
        if (wide()) {
          for (Index k = 0; k < slice.cols(); ++k)
            slice(row, k) = element(column_scalings, row, first + k);
        } else {
          for (Index column = 0; column < size; ++column)
            slice(column, row) = element(column_scalings, first + row, column);
        }
      }
    });
    cpu.parallel_for(bands, 1, [&](Share share) {
      for (Index task = share.begin; task < share.end; ++task) {
        // Long and short bands alternate, so that the threads' shares are alike.
        const Index start = (task % 2 == 0 ? task / 2 : bands - 1 - task / 2) * kBand;
        const Index width = std::min(kBand, size - start);
        result.block(start, start, size - start, width).noalias() +=
            slice.bottomRows(size - start) * slice.middleRows(start, width).transpose();
      }
    });
  }
}

}  // namespace slender::kernels
