#include "kernels/gram/eigen.hpp"

#include <Eigen/Eigenvalues>

#include <stdexcept>

namespace slender::kernels {

std::vector<double> symmetric_eigenvalues(std::vector<double> matrix, int side,
                                          std::vector<double>* vectors) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd::Map(matrix.data(), side, side),
      vectors != nullptr ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success)
    throw std::runtime_error("a spectrum could not be found; are the values finite?");
  if (vectors != nullptr) {
    Eigen::MatrixXd::Map(matrix.data(), side, side) = solver.eigenvectors().rowwise().reverse();
    *vectors = std::move(matrix);
  }
  std::vector<double> values(side);
  Eigen::VectorXd::Map(values.data(), side) = solver.eigenvalues().reverse();
  return values;
}

}  // namespace slender::kernels
