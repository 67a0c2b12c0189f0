// Reflecting one column at a time (reflections.hpp) reads the whole matrix for each, which is quick
// only while the cache holds it. A larger matrix takes two stages (Bischof, Lang and Sun). The
// first reflects 32 columns at once, by matrix products, and leaves a band of that width. The
// second works within the band, which fits in the cache.
#include "kernels/gram/tridiagonal_form.hpp"

#include "kernels/gram/reflections.hpp"

namespace slender::kernels {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Block = Eigen::Ref<Matrix>;

constexpr Index kBandWidth = 32;

// Finds the H = I - v v^T that leaves the block's first column zero below its top, and applies it.
void reflect_first_column(Block block, Eigen::Ref<Vector> v) {
  v = block.col(0);
  const double length = v.norm();
  v[0] += std::copysign(length, v[0]);  // the sign that avoids cancellation
  v *= length > 1e-140 ? std::sqrt(2) / v.norm() : 0;
  for (auto column : block.colwise()) column -= column.dot(v) * v;
  block.col(0).tail(v.size() - 1).setZero();
}

void reduce_to_band(Block a) {
  for (Index left = 0; left + kBandWidth + 1 < a.rows(); left += kBandWidth) {
    const Index height = a.rows() - left - kBandWidth;
    auto panel = a.block(left + kBandWidth, left, height, kBandWidth);
    // The product of the panel's reflections is Q = I - V T V^T.
    Matrix v = Matrix::Zero(height, kBandWidth);
    Matrix t = Matrix::Identity(kBandWidth, kBandWidth);
    for (Index i = 0; i < std::min(kBandWidth, height); ++i) {
      reflect_first_column(panel.bottomRightCorner(height - i, kBandWidth - i),
                           v.col(i).tail(height - i));
      t.col(i).head(i) = -t.topLeftCorner(i, i) * (v.leftCols(i).transpose() * v.col(i));
    }

    // Q^T S Q = S - V W^T - W V^T, where Y = S V T and W = Y - V (V T)^T Y / 2.
    auto s = a.bottomRightCorner(height, height);
    const Matrix vt = v * t;
    const Matrix y = s.selfadjointView<Eigen::Lower>() * vt;
    const Matrix overlap = vt.transpose() * y / 2;
    const Matrix w = y - v * overlap;
    Matrix v_then_w(height, 2 * kBandWidth);
    Matrix w_then_v(height, 2 * kBandWidth);
    v_then_w << v, w;
    w_then_v << w, v;
    s.triangularView<Eigen::Lower>() -= v_then_w * w_then_v.transpose();
  }
}

// H S H, of the lower triangle: the formula above, with one reflection.
void reflect_both_sides(Block s, const Vector& v, Vector& w) {
  w.noalias() = s.selfadjointView<Eigen::Lower>() * v;
  w -= w.dot(v) / 2 * v;
  for (Index j = 0, rest = v.size(); rest > 0; ++j, --rest)
    s.col(j).tail(rest) -= v.tail(rest) * w[j] + w.tail(rest) * v[j];
}

// Clearing a column of the band fills a block below it, the bulge. Clearing the first column of
// that moves the bulge down, and so on until it leaves the matrix.
void chase_bulges(Block a) {
  Vector v;
  Vector w;
  for (Index column = 0; column + 2 < a.rows(); ++column) {
    Index left = column;
    for (Index top = column + 1; top + 1 < a.rows(); top += kBandWidth) {
      const Index height = std::min(kBandWidth, a.rows() - top);
      v.resize(height);
      reflect_first_column(a.block(top, left, height, top - left), v);
      reflect_both_sides(a.block(top, top, height, height), v, w);
      auto bulge =
          a.block(top + height, top, std::min(kBandWidth, a.rows() - top - height), height);
      w.noalias() = bulge * v;
      bulge.noalias() -= w * v.transpose();
      left = top;
    }
  }
}

void reduce_in_two_stages(Block whole, TridiagonalForm& form) {
  reduce_to_band(whole);

  // A bulge reaches twice the band's width below the diagonal. With the columns only that far
  // apart, their unused parts overlap and the band lies packed together.
  constexpr Index kStride = 2 * kBandWidth;
  const Index side = whole.rows();
  Vector packed = Vector::Zero(side * (kStride + 1));
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> band(packed.data(), side, side, {kStride});
  for (Index j = 0; j < side; ++j) {
    const Index count = std::min(kBandWidth + 1, side - j);
    band.col(j).segment(j, count) = whole.col(j).segment(j, count);
  }
  chase_bulges(band);
  for (Index j = 0; j < side; ++j) {
    form.diagonal.push_back(band(j, j));
    if (j + 1 < side) form.below.push_back(band(j + 1, j));
  }
}

}  // namespace

TridiagonalForm::TridiagonalForm(const Cpu& cpu, std::vector<double> matrix, int side,
                                 int most_in_one_stage) {
  auto values = Vector::Map(matrix.data(), std::ssize(matrix));
  const double scale = unit_scale(values.lpNorm<Eigen::Infinity>());
  values *= scale;
  auto whole = Matrix::Map(matrix.data(), side, side);
  if (side > most_in_one_stage) {
    reduce_in_two_stages(whole, *this);
  } else {
    Reflections reflections(cpu, whole);
    diagonal = std::move(reflections.diagonal);
    below = std::move(reflections.beside);
  }
  for (double& value : diagonal) value /= scale;
  for (double& value : below) value /= scale;
}

void TridiagonalForm::drop_first_row_and_column() {
  diagonal.erase(diagonal.begin());
  below.erase(below.begin());
}

}  // namespace slender::kernels
