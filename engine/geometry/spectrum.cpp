#include "engine/geometry/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "engine/geometry/gram_matrix.hpp"
#include "engine/ops/elementwise.hpp"
#include "engine/ops/matmul.hpp"
#include "kernels/erank/erank.hpp"
#include "kernels/gram/eigen.hpp"
#include "kernels/gram/tridiagonal_form.hpp"

namespace slender {
namespace {

template <class Element>
std::vector<double> lower_triangle(Index side, Element element) {
  std::vector<double> matrix(side * side);
  for (Index j = 0; j < side; ++j) {
    for (Index i = j; i < side; ++i) matrix[j * side + i] = element(i, j);
  }
  return matrix;
}

// Singular values, from the eigenvalues of a Gram matrix.
Spectrum roots_of(std::vector<double> values) {
  const double cutoff = kernels::kRankCutoff * kernels::kRankCutoff * values.front();
  for (double& value : values) value = value > cutoff ? std::sqrt(value) : 0;
  return {std::move(values)};
}

Spectrum spectrum_and_vectors(const GramMatrix& gram, std::vector<double>& vectors) {
  const auto element = [&](Index i, Index j) { return gram.at(i, j); };
  return roots_of(
      kernels::symmetric_eigenvalues(lower_triangle(gram.side, element), gram.side, &vectors));
}

double border_of(const GramMatrix& gram, Index i) {
  const int rows = gram.rows;
  if (!gram.wide) return i == 0 ? 0 : gram.scalings[i - 1].mean;
  return i == 0 ? rows * gram.at(rows, rows) : std::sqrt(rows) * gram.at(i - 1, rows);
}

// One reduction gives both, if the matrix has the means m as a border in row and column 0.
//   Wide: that is the Gram matrix of the centred rows and one more, sqrt(rows) m, and it has the
//   eigenvalues of the uncentred one.
//   Tall: the reduction turns m onto the next axis, where rows m m^T is a single entry.
class BorderedForm {
 public:
  BorderedForm(const Cpu& cpu, const GramMatrix& gram)
      : cpu_(cpu), gram_(gram), whole_(cpu, bordered(gram), gram.side + 1) {}

  Spectrum centred() const { return roots_of(without_border().eigenvalues(cpu_)); }

  Spectrum uncentred() const {
    kernels::TridiagonalForm form = gram_.wide ? whole_ : without_border();
    if (!gram_.wide) form.diagonal[0] += gram_.rows * whole_.below[0] * whole_.below[0];
    std::vector<double> values = form.eigenvalues(cpu_);
    values.resize(gram_.side);
    return roots_of(values);
  }

 private:
  static std::vector<double> bordered(const GramMatrix& gram) {
    return lower_triangle(gram.side + 1, [&](Index i, Index j) {
      return j == 0 ? border_of(gram, i) : gram.at(i - 1, j - 1);
    });
  }

  kernels::TridiagonalForm without_border() const {
    kernels::TridiagonalForm form = whole_;
    form.drop_first_row_and_column();
    return form;
  }

  const Cpu& cpu_;
  const GramMatrix& gram_;
  kernels::TridiagonalForm whole_;
};

// A tall matrix has its columns' norms on the diagonal. A wide one must be standardised already.
Spectrum standardised_spectrum(const GramMatrix& gram) {
  const auto element = [&](Index i, Index j) {
    const double product = gram.at(i, j);
    return gram.wide || product == 0 ? product : product / std::sqrt(gram.at(i, i) * gram.at(j, j));
  };
  const Cpu cpu(1);
  const kernels::TridiagonalForm form(cpu, lower_triangle(gram.side, element), gram.side);
  return roots_of(form.eigenvalues(cpu));
}

// Relative to the largest, so that fourth powers cannot overflow.
double sum_of_powers(const std::vector<double>& singular, int power) {
  double sum = 0;
  for (const double value : singular)
    sum += value > 0 ? std::pow(value / singular.front(), power) : 0;
  return std::max(sum, 1.0);
}

}  // namespace

double Spectrum::effective_rank() const {
  const double total = sum_of_powers(singular, 1) * singular.front();
  double entropy = 0;
  for (const double value : singular)
    entropy += kernels::SpectralEntropy<double>::term(value, total);
  return std::exp(entropy);
}

double Spectrum::participation_ratio() const {
  return std::pow(sum_of_powers(singular, 2), 2) / sum_of_powers(singular, 4);
}

double Spectrum::stable_rank() const { return sum_of_powers(singular, 2); }

int Spectrum::components_for(double share_of_variance) const {
  double missing = (share_of_variance - 1e-12) * sum_of_powers(singular, 2) - 1;
  int count = 1;
  while (missing > 0 && count < std::ssize(singular))
    missing -= std::pow(singular[count++] / singular.front(), 2);
  return count;
}

int Spectrum::rank() const {
  return static_cast<int>(std::ranges::count_if(singular, [](double value) { return value > 0; }));
}

Spectrum Spectrum::of(const Tensor& rows, bool centre) {
  const GramMatrix gram(rows, false);
  const Cpu cpu(rows.device().backend().threads());
  const BorderedForm form(cpu, gram);
  return centre ? form.centred() : form.uncentred();
}

Spectra::Spectra(const Tensor& rows) : Spectra(rows, GramMatrix(rows, false)) {}

// Two reductions gain more from running side by side than from sharing each one among threads. They
// run in turn if no thread can start.
Spectra::Spectra(const Tensor& rows, const GramMatrix& gram) {
  auto policy = std::launch::deferred;
  if (rows.device().backend().threads() > 1) policy |= std::launch::async;
  auto unscaled = std::async(policy, [&] {
    const Cpu cpu(1);
    const BorderedForm form(cpu, gram);
    return std::pair(form.centred(), form.uncentred());
  });
  standardised =
      gram.wide ? standardised_spectrum(GramMatrix(rows, true)) : standardised_spectrum(gram);
  std::tie(centred, uncentred) = unscaled.get();
}

PrincipalComponents::PrincipalComponents(const Tensor& rows) {
  const GramMatrix gram(rows, false);
  std::vector<double> vectors;
  spectrum = spectrum_and_vectors(gram, vectors);
  std::vector<float> means(gram.scalings.size());
  std::ranges::transform(gram.scalings, means.begin(), &kernels::ColumnScaling::mean);
  mean = Tensor::from(rows.device(), {rows.shape()[1]}, means);

  std::vector<float> scaled(vectors.size());
  for (Index k = 0; k < gram.side; ++k) {
    const auto vector = vectors.begin() + k * gram.side;
    // An eigenvector's sign is arbitrary; fixing it keeps plots and embeddings alike across
    // devices.
    const double sign = std::copysign(
        1, *std::max_element(vector, vector + gram.side,
                             [](double a, double b) { return std::abs(a) < std::abs(b); }));
    const double length = gram.wide ? spectrum.singular[k] : 1;
    for (Index i = 0; i < gram.side; ++i)
      scaled[k * gram.side + i] = length > 0 ? static_cast<float>(sign * vector[i] / length) : 0;
  }
  axes = Tensor::from(rows.device(), {gram.side, gram.side}, scaled);
  if (gram.wide) axes = matmul(axes, rows.detach() - mean);
}

Tensor PrincipalComponents::first_axes(int count) const {
  require(count > 0 && count <= axes.shape()[0], "principal components: {} of {} asked for", count,
          axes.shape()[0]);
  return axes.view({count, axes.shape()[1]});
}

Tensor PrincipalComponents::project(const Tensor& rows, int count) const {
  return linear(rows - mean, first_axes(count));
}

Tensor PrincipalComponents::reconstruct(const Tensor& coordinates) const {
  return matmul(coordinates, first_axes(coordinates.shape().back())) + mean;
}

}  // namespace slender
