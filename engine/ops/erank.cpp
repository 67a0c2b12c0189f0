#include "engine/ops/erank.hpp"

#include "engine/autograd.hpp"
#include "engine/ops/elementwise.hpp"
#include "kernels/erank/erank.hpp"

namespace slender {
namespace {

Tensor identity(const Device& device, int size) {
  std::vector<float> values(Index{size} * size);
  for (Index i = 0; i < size; ++i) values[i * size + i] = 1;
  return Tensor::from(device, {size, size}, values);
}

float* basis_for(const Tensor& z, WarmStart& warm) {
  const int size = kernels::erank_basis_size(z.shape()[0], z.shape()[1]);
  if (size == 0) return nullptr;
  if (!warm.basis || warm.basis.shape() != Shape{size, size})
    warm.basis = identity(z.device(), size);
  common_device("erank", {z, warm.basis});
  return warm.basis.data();
}

Tensor erank_from(const Tensor& z, WarmStart* warm) {
  require(z.shape().rank() == 2, "erank: shape {} is not a matrix", z.shape());
  const int rows = z.shape()[0];
  const int columns = z.shape()[1];
  const Tensor rank = Tensor::empty(z.device(), {});
  Memory saved;
  z.device().run(kernels::Erank{.z = z.data(),
                                .rows = rows,
                                .columns = columns,
                                .rank = rank.data(),
                                .basis = warm != nullptr ? basis_for(z, *warm) : nullptr,
                                .saved = needs_backward({z}) ? &saved : nullptr});

  return record("erank", rank, {z}, [=](const Tensor& drank) {
    const Tensor dz = gradient_for(z);
    z.device().run(kernels::ErankBackward{saved.get(), rows, columns, drank.data(), dz.data()});
    return Gradients{dz};
  });
}

}  // namespace

Tensor erank(const Tensor& z) { return erank_from(z, nullptr); }

Tensor erank(const Tensor& z, WarmStart& warm) { return erank_from(z, &warm); }

Tensor rank_band_penalty(const Tensor& rank, const RankBand& band) {
  require(band.low <= band.high, "rank_band_penalty: the band runs from {} down to {}", band.low,
          band.high);
  const auto of_rank = [rank, band](kernels::Function function) {
    return apply({function, band.low, band.high, band.low_weight}, rank);
  };
  return record("rank_band_penalty", of_rank(kernels::Function::band), {rank},
                [of_rank](const Tensor& dy) {
                  return Gradients{dy * of_rank(kernels::Function::band_slope)};
                });
}

}  // namespace slender
