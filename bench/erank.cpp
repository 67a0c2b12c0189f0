// Effective rank: with its gradient on batches, and alone on a whole part, as after each epoch.
#include "bench/spectra.hpp"
#include "engine/geometry/gram_matrix.hpp"
#include "engine/slender.hpp"
#include "kernels/gram/eigen.hpp"
#include "tests/support/float64_rank.hpp"

namespace slender::bench {
namespace {

Tensor rank_gradient(const Tensor& z) {
  erank(z).backward();
  Tensor found = z.grad();
  z.clear_grad();
  return found;
}

Work gradients_of(std::vector<Tensor> batches) {
  for (Tensor& z : batches) z.require_grad();
  return {[batches](int turn) { rank_gradient(batches[turn]); }, static_cast<int>(batches.size())};
}

Work on_trained_batches(const Context& context, int width) {
  const std::vector<Tensor> batches =
      trained_batches(context, context.size(width, 16), context.size(16, 2));
  const test::Float64Rank expected(test::Array::of(batches[0]));
  verify(test::relative_error(rank_gradient(batches[0].detach().clone().require_grad()),
                              expected.gradient),
         1e-3);
  return gradients_of(batches);
}

// The tests' SVD is too slow at these sizes, and Spectrum::of shares the op's reflections.
double rank_by_eigens_solver(const Tensor& z) {
  const GramMatrix gram(z, /*standardise=*/false);
  std::vector<double> products;
  for (int j = 0; j < gram.side; ++j) {
    for (int i = 0; i < gram.side; ++i) products.push_back(gram.at(i, j));
  }
  Spectrum spectrum{kernels::symmetric_eigenvalues(std::move(products), gram.side)};
  for (double& value : spectrum.singular) value = std::sqrt(std::max(value, 0.0));
  return spectrum.effective_rank();
}

Tensor checked_matrix(const Context& context, const Shape& shape) {
  Tensor z = falling_columns(context, shape);
  verify(std::abs(erank(z).item() / rank_by_eigens_solver(z) - 1), 1e-5);
  return z;
}

Work on_a_large_batch(const Context& context, const Shape& shape) {
  const Tensor z = checked_matrix(context, shape);
  if (context.device.is_cuda()) {
    const Tensor on_cpu = rank_gradient(z.detach().to(Device::cpu()).require_grad());
    verify(test::relative_error(rank_gradient(z.detach().clone().require_grad()),
                                test::Array::of(on_cpu)),
           1e-3);
  }
  return gradients_of({z});
}

Work on_a_whole_part(const Context& context, const Shape& shape) {
  return {[z = checked_matrix(context, shape)](int /*turn*/) { erank(z); }};
}

const Registration kErank([] {
  for (const int width : {16, 32, 64, 128, 256, 512}) {
    add_benchmark(fmt::format("erank/128x{}", width),
                  [=](const Context& context) { return on_trained_batches(context, width); });
  }
  add_benchmarks("erank", on_a_large_batch,
                 {{256, 256}, {512, 768}, {2'048, 128}, {1'024, 1'024}, {2'048, 2'048}});
  add_benchmarks("erank-value", on_a_whole_part, {{2'000, 64}, {10'000, 128}});
});

}  // namespace
}  // namespace slender::bench
