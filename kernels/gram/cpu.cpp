// One pass over x finds the columns' scalings, and a second the products; see cpu_products.hpp.
#include "kernels/runtime/cpu.hpp"

#include "kernels/gram/cpu_products.hpp"
#include "kernels/gram/gram.hpp"

namespace slender::kernels {
namespace {

// A stretch of columns at a time, so that the sums stay in the cache.
template <class Real>
void find_scalings(const Cpu& cpu, const Gram& op, const Real* x) {
  constexpr Index kStretch = 1024;
  const Index columns = op.x.columns;
  cpu.parallel_for(columns, 64, [&](Share share) {
    for (Index first = share.begin; first < share.end; first += kStretch) {
      const Index width = std::min(kStretch, share.end - first);
      double sums[kStretch] = {};
      double squares[kStretch] = {};
      for (Index row = 1; row < op.x.rows; ++row) {
        for (Index i = 0; i < width; ++i) {
          const double offset = double{x[row * columns + first + i]} - x[first + i];
          sums[i] += offset;
          squares[i] += offset * offset;
        }
      }
      for (Index i = 0; i < width; ++i)
        op.column_scalings[first + i] = op.scaling(first + i, sums[i], squares[i]);
    }
  });
}

// With the means and the scales each side by side, so that centring runs on vectors.
template <class Real>
void fill_from_columns(const Gram& op, const Real* x, const GramPanel& panel) {
  double means[kPanelDoubles];
  double scales[kPanelDoubles];
  for (int i = 0; i < panel.vectors; ++i) {
    means[i] = op.column_scalings[panel.first_vector + i].mean;
    scales[i] = op.column_scalings[panel.first_vector + i].scale;
  }
  const auto element = [&, columns = op.x.columns](Index row, Index column) {
    const Index i = column - panel.first_vector;
    return (x[row * columns + column] - means[i]) * scales[i];
  };
  panel.fill(/*vectors_are_rows=*/false, element);
}

// As panel.fill(), for the rows of a wide float32 matrix. Those are transposed in registers first,
// so that centring them runs on vectors too.
void fill_from_float_rows(const Gram& op, const GramPanel& panel) {
  const float* x = static_cast<const float*>(op.x.data);
  const StridedMatrix columns{x + panel.first_vector * op.x.columns + panel.first_element, 1,
                              op.x.columns};
  float turned[kGramSliceDepth][kPanelDoubles];
  const auto rows =
      static_cast<int>(std::min<Index>(panel.vectors, op.x.rows - panel.first_vector));
  copy_transposed(columns, panel.depth, rows, turned[0], kPanelDoubles);
  for (int k = 0; k < panel.depth; ++k) {
    const auto [mean, scale] = op.column_scalings[panel.first_element + k];
    SLENDER_VECTORISE
    for (int i = 0; i < rows; ++i) panel.at(k, i) = (turned[k][i] - mean) * scale;
    if (rows < panel.vectors) panel.at(k, rows) = mean * scale;  // the row of means
  }
}

}  // namespace

void Gram::run(Cpu& cpu) const {
  x.visit([&](const auto* values) { find_scalings(cpu, *this, values); });
  const auto fill = [op = *this](const GramPanel& panel) {
    if (!op.wide())
      return op.x.visit([&](const auto* values) { fill_from_columns(op, values, panel); });
    if (!op.x.doubles) return fill_from_float_rows(op, panel);
    const auto element = [op](Index row, Index column) {
      return op.element(op.column_scalings, row, column);
    };
    panel.fill(/*vectors_are_rows=*/true, element);
  };
  multiply_vectors(cpu, side(), length(), fill, gram);
}

}  // namespace slender::kernels
