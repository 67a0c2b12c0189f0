// The symmetric eigenproblem on the host, for matrices that gram.hpp has made.
#pragma once

#include <vector>

namespace slender::kernels {

// Eigenvalues, largest first, from the lower triangle of a column-major matrix. With `vectors`,
// eigenvector i is written to vectors[i * side ...].
std::vector<double> symmetric_eigenvalues(std::vector<double> matrix, int side,
                                          std::vector<double>* vectors = nullptr);

}  // namespace slender::kernels
