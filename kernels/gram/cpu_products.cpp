#include "kernels/gram/cpu_products.hpp"

namespace slender::kernels {
namespace {

// The inner product counts in words of four bytes.
void add_square(const GramPanel& left, const GramPanel& top, int side, double* gram) {
  const auto words = [](double* values) { return reinterpret_cast<float*>(values); };
  for (int done = 0; done < left.depth; done += kMaxSliceDepth) {
    multiply({.a = {words(&left.at(done, 0)), 2, kPanelWidth},
              .panels = words(&top.at(done, 0)),
              .c = words(gram + left.first_vector * side + top.first_vector),
              .c_row_step = Index{2} * side,
              .rows = left.vectors,
              .width = 2 * top.vectors,
              .depth = std::min(kMaxSliceDepth, left.depth - done),
              .accumulate = left.first_element + done > 0,
              .elements = Elements::float64});
  }
}

}  // namespace

void multiply_vectors(Cpu& cpu, int side, Index length,
                      const std::function<void(const GramPanel&)>& fill, double* gram) {
  const Index panels = ceil_div(side, kPanelDoubles);
  const Index panel_size = std::min<Index>(kGramSliceDepth, length) * kPanelDoubles;
  const auto slice = cpu.allocate<double>(panels * panel_size);
  std::fill_n(slice.get() + (panels - 1) * panel_size, panel_size, 0.0);  // it may be part empty

  for (Index first = 0; first < length && !cpu.stop_requested(); first += kGramSliceDepth) {
    const auto depth = static_cast<int>(std::min<Index>(kGramSliceDepth, length - first));
    const auto panel = [&](Index number) {
      const Index first_vector = number * kPanelDoubles;
      const auto vectors = static_cast<int>(std::min<Index>(kPanelDoubles, side - first_vector));
      return GramPanel{slice.get() + number * panel_size, first_vector, vectors, first, depth};
    };
    cpu.parallel_for(panels, 2, [&](Share share) {
      for (Index number = share.begin; number < share.end; ++number) fill(panel(number));
    });
    // Squares take unequal times, so they are dealt out in turn.
    const Index squares = panels * (panels + 1) / 2;
    const Index workers = std::clamp<Index>(squares / 2, 1, cpu.threads());
    cpu.parallel_for(workers, 1, [&](Share share) {
      Index square = 0;
      for (Index i = 0; i < panels; ++i) {
        for (Index j = 0; j <= i; ++j, ++square) {
          if (square % workers == share.worker) add_square(panel(j), panel(i), side, gram);
        }
      }
    });
  }
}

}  // namespace slender::kernels
