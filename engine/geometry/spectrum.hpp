// Linear measures of the dimension of a matrix's rows, and its principal components. All come from
// float64 Gram matrices on the shorter side.
#pragma once

#include <vector>

#include "engine/tensor.hpp"

namespace slender {

// Singular values, largest first. Those at or below 1e-6 of the largest count as zero. A spectrum
// of zeros, from constant rows, has each of these ranks equal to 1.
struct Spectrum {
  // One of those in Spectra, for less work.
  static Spectrum of(const Tensor& rows, bool centre = true);

  double effective_rank() const;       // exp of the entropy of s / sum s
  double participation_ratio() const;  // (sum s^2)^2 / sum s^4
  double stable_rank() const;          // sum s^2 / max s^2
  int components_for(double share_of_variance) const;
  int rank() const;  // how many are not zero; 0 for constant rows

  std::vector<double> singular;
};

struct GramMatrix;

struct Spectra {
  explicit Spectra(const Tensor& rows);
  Spectra(const Tensor& rows, const GramMatrix& gram);

  // Ansuini et al.'s PC-ID.
  int pc_id() const { return standardised.components_for(0.9); }
  // Garrido et al.'s RankMe: the effective rank without centring.
  double rank_me() const { return uncentred.effective_rank(); }

  Spectrum centred;
  Spectrum standardised;
  Spectrum uncentred;
};

class PrincipalComponents {
 public:
  explicit PrincipalComponents(const Tensor& rows);
  // From stored ones: mean [columns], axes [components, columns].
  PrincipalComponents(Tensor stored_mean, Tensor stored_axes)
      : mean(std::move(stored_mean)), axes(std::move(stored_axes)) {}

  // Coordinates [rows, count] along the first components, and back.
  Tensor project(const Tensor& rows, int count) const;
  Tensor reconstruct(const Tensor& coordinates) const;

  Spectrum spectrum;
  Tensor mean;
  Tensor axes;  // unit rows, or zero past the data's rank if it is wide

 private:
  Tensor first_axes(int count) const;
};

}  // namespace slender
