#include "engine/ops/gather.hpp"

#include "kernels/gather/gather.hpp"

namespace slender {
namespace {

Batch gather_line(const GatherSource& source, const Tensor& order, kernels::Counter* cursor) {
  const Device& device = common_device("gather", {order, source.means, source.scales});
  require(source.samples.device().name() == device.name() &&
              source.labels.device().name() == device.name(),
          "gather: the data set is not on {}", device.name());
  Shape shape = source.samples.shape();
  const Index width = source.samples.count() / source.labels.count();
  require(shape.rank() > 0 && source.labels.shape() == Shape{shape[0]} &&
              source.means.count() == width && source.scales.count() == width,
          "gather: labels {}, means {} and scales {} for samples {}", source.labels.shape(),
          source.means.shape(), source.scales.shape(), shape);

  const int rows = shape[0] = order.shape().back();
  Batch batch{Tensor::empty(device, shape), Tensor::empty(device, {rows}, DType::int32)};
  const bool bytes = source.samples.dtype() == DType::uint8;
  device.run(kernels::Gather{.samples = bytes ? source.samples.address() : source.samples.data(),
                             .samples_are_bytes = bytes,
                             .labels = source.labels.data<std::int32_t>(),
                             .means = source.means.data(),
                             .scales = source.scales.data(),
                             .width = static_cast<int>(width),
                             .order = order.data<std::int32_t>(),
                             .rows = rows,
                             .cursor = cursor,
                             .batches = static_cast<int>(order.count() / rows),
                             .out = batch.images.data(),
                             .out_labels = batch.labels.data<std::int32_t>()});
  return batch;
}

}  // namespace

Batch gather(const GatherSource& source, const Tensor& rows) {
  require(rows.shape().rank() == 1, "gather: rows {} are not a list", rows.shape());
  return gather_line(source, rows, nullptr);
}

Batch gather_next(const GatherSource& source, const Tensor& batches, const Counter& cursor) {
  require(batches.shape().rank() == 2, "gather_next: batches {} are not a matrix", batches.shape());
  common_device("gather_next", {batches, cursor.tensor()});
  return gather_line(source, batches, cursor.data());
}

}  // namespace slender
