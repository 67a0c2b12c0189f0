// Singular values from the eigenvalues of the Gram matrix, taken on the shorter side of z.
//
// Squaring a matrix squares its condition number, and IDRR drives spectra far enough apart that a
// float32 Gram matrix gets the gradient wrong by percents. So all of this is float64. The forward
// pass needs no eigenvectors; the backward pass finds them if its gradient is not zero.
#include "kernels/runtime/cpu.hpp"

#include <Eigen/Eigenvalues>

#include "kernels/erank/erank.hpp"

namespace slender::kernels {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using RowMajorFloats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Saved {
  MatrixXd centred;  // short side x long side
  Eigen::Tridiagonalization<MatrixXd> gram;
  double gram_scale = 0;
};

struct Spectrum {
  Spectrum(const Saved& saved, int options) {
    solver.computeFromTridiagonal(saved.gram.diagonal(), saved.gram.subDiagonal(), options);
    singular = (solver.eigenvalues() * saved.gram_scale).cwiseMax(0).cwiseSqrt();
    const double cutoff = kRankCutoff * singular.maxCoeff();
    for (double& value : singular) value = value > cutoff ? value : 0;
    summary.total = singular.sum();
    for (const double value : singular) summary.entropy += summary.term(value, summary.total);
    if (solver.info() != Eigen::Success) summary.entropy = NAN;
  }

  Eigen::SelfAdjointEigenSolver<MatrixXd> solver;
  VectorXd singular;
  SpectralEntropy<double> summary{0, 0};
};

MatrixXd lower_gram(const Cpu& cpu, const MatrixXd& centred) {
  constexpr Index kBand = 32;
  const Index size = centred.rows();
  const Index bands = ceil_div(size, kBand);
  MatrixXd gram = MatrixXd::Zero(size, size);
  cpu.parallel_for(bands, 1, [&](Share share) {
    for (Index task = share.begin; task < share.end; ++task) {
      // Long and short bands alternate, so that the threads' shares are alike.
      const Index first = (task % 2 == 0 ? task / 2 : bands - 1 - task / 2) * kBand;
      const Index width = std::min(kBand, size - first);
      gram.block(first, first, size - first, width).noalias() =
          centred.bottomRows(size - first) * centred.middleRows(first, width).transpose();
    }
  });
  return gram;
}

}  // namespace

void Erank::run(Cpu& cpu) const {
  const auto state = std::make_shared<Saved>();
  if (saved != nullptr) *saved = state;

  MatrixXd& centred = state->centred;
  centred = RowMajorFloats::Map(z, rows, columns).transpose().cast<double>();
  centred.colwise() -= VectorXd(centred.rowwise().sum() / rows);
  if (rows < columns) centred.transposeInPlace();

  MatrixXd gram = lower_gram(cpu, centred);
  state->gram_scale = gram.trace();
  if (!std::isfinite(state->gram_scale) || state->gram_scale == 0) {
    *rank = state->gram_scale == 0 ? 1 : NAN;
    return;
  }
  gram /= state->gram_scale;  // Eigen's test for convergence assumes entries near 1
  state->gram.compute(gram);
  *rank = static_cast<float>(Spectrum(*state, Eigen::EigenvaluesOnly).summary.rank());
}

void ErankBackward::run(Cpu& /*cpu*/) const {
  const Saved& state = *static_cast<const Saved*>(saved);
  auto gradient = RowMajorFloats::Map(dz, rows, columns);
  if (!std::isfinite(state.gram_scale)) return gradient.fill(NAN);
  if (*drank == 0 || state.gram_scale == 0) return gradient.fill(0);

  const Spectrum spectrum(state, Eigen::ComputeEigenvectors);
  const VectorXd weights = spectrum.singular.unaryExpr(
      [&](double singular) { return *drank * spectrum.summary.weight(singular); });
  const MatrixXd vectors = state.gram.matrixQ() * spectrum.solver.eigenvectors();
  const MatrixXd mixing = vectors * weights.asDiagonal() * vectors.transpose();
  const MatrixXd product = mixing * state.centred;
  if (rows < columns) {
    gradient = product.cast<float>();
  } else {
    gradient = product.transpose().cast<float>();
  }
}

}  // namespace slender::kernels
