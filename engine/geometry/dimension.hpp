// Every measure of the dimension of a matrix's rows, in one call.
#pragma once

#include <optional>

#include "engine/geometry/estimators.hpp"
#include "engine/geometry/spectrum.hpp"

namespace slender {

struct DimensionOptions {
  int subsamples = 20;
  bool scales = false;  // adds the decimation and the Gaussian control, and takes Gride further
  std::uint64_t seed = 0;
};

// Repeated rows count in the spectra, and are left out of the neighbour estimates.
struct Dimension {
  explicit Dimension(const Tensor& x, const DimensionOptions& options = {});

  int rows;
  int columns;
  int duplicates;
  std::optional<Spectra> spectra;  // none if both sides are over kMaxSpectrumSide
  std::optional<TwoNn> two_nn;
  std::string why_no_estimate;  // empty unless TwoNN is NaN
  double two_nn_deviation;
  double mle;  // Levina and Bickel's, from 20 neighbours
  std::vector<ScaleEstimate> gride;
  std::vector<ScaleEstimate> decimation;
  // The decimation of normal points with the same covariance. A curved manifold lies far below it.
  std::vector<ScaleEstimate> gaussian_control;
};

// Three matrices of this side take 5 GB, and their eigenvalues several minutes.
constexpr int kMaxSpectrumSide = 10'000;

}  // namespace slender
