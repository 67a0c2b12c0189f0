// Exact nearest neighbours, as rows x columns x k, and the whole of `slender dim` after reading.
#include "kernels/neighbours/neighbours.hpp"

#include <numeric>

#include "bench/harness.hpp"
#include "engine/slender.hpp"

namespace slender::bench {
namespace {

// Fashion-MNIST's first training images where the width is theirs, else normal values.
Tensor points_of(const Context& context, const Shape& shape) {
  if (shape[1] != 784) return random_normal({shape[0], shape[1]}, DeviceRandom(context.device, 0));
  const Tensor images = context.dataset("fashion-mnist").train.features.view({shape[0], shape[1]});
  return Tensor::from<float>(
      context.device, images.shape(),
      {images.data<std::uint8_t>(), images.data<std::uint8_t>() + images.count()});
}

// The squared distance from point 0 to its k-th neighbour.
double kth_by_brute_force(const Tensor& points, int k) {
  const std::vector<float> values = points.download();
  const Index columns = points.shape()[1];
  std::vector<double> distances(points.shape()[0]);
  for (Index at = 0; at < std::ssize(values); ++at)
    distances[at / columns] += std::pow(double{values[at]} - values[at % columns], 2);
  std::ranges::nth_element(distances, distances.begin() + k);
  return distances[k];
}

Work searches(const Context& context, const Shape& shape) {
  const Device& device = context.device;
  if (!device.is_cuda() && shape[0] > 10'000) throw NotApplicable("it is sized for a GPU");
  const Tensor points = points_of(context, shape);
  std::vector<std::int32_t> all(shape[0]);
  std::iota(all.begin(), all.end(), 0);
  const Tensor distances = Tensor::empty(device, {shape[0], shape[2]}, DType::float64);
  const auto launch = [=, rows = Tensor::from(device, {shape[0]}, all),
                       numbers =
                           Tensor::empty(device, distances.shape(), DType::int32)](int /*turn*/) {
    device.run(kernels::Neighbours{as_matrix(points), rows.data<std::int32_t>(), shape[0], shape[2],
                                   distances.data<double>(), numbers.data<std::int32_t>()});
  };
  launch(0);
  verify(std::abs(
             distances.download<double>()[shape[2] - 1] / kth_by_brute_force(points, shape[2]) - 1),
         1e-12);
  return {launch, 1, static_cast<double>(shape[0]) * shape[0] * shape[1], 4.0 * points.count()};
}

Work all_measures(const Context& context, const Shape& shape) {
  const Tensor points = points_of(context, shape);
  verify(std::abs(Dimension(points).spectra->centred.effective_rank() / erank(points).item() - 1),
         1e-5);
  return {.launch = [points](int /*turn*/) { const Dimension found(points); }, .capturable = false};
}

const Registration kNeighbours([] {
  add_benchmarks("neighbours", searches, {{10'000, 784, 20}, {20'000, 768, 2}});
  add_benchmarks("dim", all_measures, {{10'000, 784, 20}});
});

}  // namespace
}  // namespace slender::bench
