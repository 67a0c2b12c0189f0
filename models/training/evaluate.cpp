#include "models/training/evaluate.hpp"

#include <algorithm>
#include <cmath>

#include "engine/autograd.hpp"
#include "engine/ops/erank.hpp"
#include "kernels/tally/tally.hpp"

namespace slender {
namespace {

// Copies a batch's rows into their place in a tensor of `total` rows, made on first use.
void place(Tensor& whole, int total, int first, const Tensor& rows) {
  Shape shape = rows.shape();
  shape[0] = total;
  if (!whole) whole = Tensor::empty(rows.device(), shape, rows.dtype());
  whole.view(rows.shape(), first * shape.count(1, shape.rank())).copy_from(rows);
}

double accuracy(const std::vector<float>& logits, const std::vector<std::int32_t>& labels) {
  if (!std::ranges::all_of(logits, [](float logit) { return std::isfinite(logit); })) return NAN;
  const auto classes = static_cast<int>(logits.size() / labels.size());
  int right = 0;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (kernels::predicted_class(&logits[row * classes], classes) == labels[row]) ++right;
  }
  return 100.0 * right / static_cast<double>(labels.size());
}

}  // namespace

Evaluation evaluate(Classifier& net, const Part& part) {
  // The usual training batch, so that on the CPU the step's memory serves again.
  constexpr int kBatchSize = 128;
  const NoGrad no_grad;
  net.eval();

  Tensor z;
  Tensor logits;
  Tensor labels;
  for (int first = 0; first < part.count(); first += kBatchSize) {
    const Batch batch = part.slice(first, kBatchSize);
    const Classifier::Output output = net(batch.images);
    place(z, part.count(), first, output.z);
    place(logits, part.count(), first, output.logits);
    place(labels, part.count(), first, batch.labels);
  }
  return {accuracy(logits.download(), labels.download<std::int32_t>()), erank(z).item()};
}

}  // namespace slender
