#include "models/training/evaluate.hpp"

#include <algorithm>
#include <cstring>

#include "engine/slender.hpp"

namespace slender {
namespace {

void place_rows(Tensor& whole, int total, int first, const Tensor& rows) {
  Shape shape = rows.shape();
  shape[0] = total;
  if (!whole) whole = Tensor::empty(rows.device(), shape, rows.dtype());
  whole.view(rows.shape(), first * shape.count(1, shape.rank())).copy_from(rows);
}

// In the order of the fields of Outputs.
Tensors outputs_of_batch(const Network& net, const Batch& batch, const Task& task) {
  const auto [z, logits] = net(batch.images);
  return {flatten(z), flatten(logits), batch.labels, task.targets(batch)};
}

Outputs as_outputs(const Tensors& all) { return {all[0], all[1], all[2], all[3]}; }

// On CUDA fewer and larger batches mean fewer launches, as far as memory allows.
int batch_size_for_graph(Network& net, const Part& part) {
  if (!part.device().is_cuda()) return kEvaluationBatch;
  constexpr Index kMostValues = Index{1} << 24;  // in one layer's output
  const NoGrad no_grad;
  net.eval();
  Index widest = 1;
  for (const Tensor& values : net.tapped(part.slice(0, 1).images).after)
    widest = std::max(widest, values.count());
  const Index usual_batches = std::max<Index>(kMostValues / widest / kEvaluationBatch, 1);
  return static_cast<int>(usual_batches * kEvaluationBatch);
}

}  // namespace

void run_in_batches(Network& net, int samples, int batch_size,
                    const std::function<Tensors(int first, int size)>& compute, Tensors& whole) {
  const NoGrad no_grad;
  net.eval();
  for (int first = 0; first < samples; first += batch_size) {
    const Tensors batch = compute(first, std::min(batch_size, samples - first));
    whole.resize(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (batch[i]) place_rows(whole[i], samples, first, batch[i]);
    }
  }
}

Tensors run_over(Network& net, const Part& part, int batch_size,
                 const std::function<Tensors(const Batch&)>& compute) {
  Tensors whole;
  const auto of_slice = [&](int first, int size) { return compute(part.slice(first, size)); };
  run_in_batches(net, part.count(), batch_size, of_slice, whole);
  return whole;
}

Tensor values_after(Network& net, std::size_t steps, const Part& part) {
  const auto values = [&](const Batch& batch) {
    return Tensors{flatten(net.run(batch.images, 0, steps))};
  };
  return run_over(net, part, kEvaluationBatch, values).front();
}

Tensor representations_of(Network& net, const Part& part) {
  return values_after(net, net.steps().size() - 1, part);
}

int width_after(Network& net, std::size_t steps, const Part& part) {
  return values_after(net, steps, part.first(1)).shape()[1];
}

Outputs outputs_for(Network& net, const Part& part, const Task& task, int batch_size) {
  const auto outputs = [&](const Batch& batch) { return outputs_of_batch(net, batch, task); };
  return as_outputs(run_over(net, part, batch_size, outputs));
}

Outputs outputs_for(Network& net, const Part& part, int batch_size) {
  return outputs_for(net, part, *classification(), batch_size);
}

double accuracy_on(Network& net, const Part& part, int batch_size) {
  const Outputs outputs = outputs_for(net, part, batch_size);
  return all_finite(outputs.logits) ? Scores::of_classes(outputs).test_accuracy : NAN;
}

PartGraph::PartGraph(Network& net, Part part, const Task& task, HostValues values)
    : net_(net),
      part_(std::move(part)),
      task_(task),
      batch_size_(batch_size_for_graph(net, part_)),
      graph_(
          part_.device(), [this] { run_batches(); }, values) {
  for (int first = 0; first < part_.count(); first += batch_size_)
    row_numbers_.push_back(part_.row_numbers(first, batch_size_));
}

Outputs PartGraph::launch() {
  net_.eval();  // a replay runs no host code
  graph_.launch();
  return as_outputs(outputs_);
}

void PartGraph::run_batches() {
  const auto outputs = [this](int first, int /*size*/) {
    return outputs_of_batch(net_, gather(part_.source, row_numbers_[first / batch_size_]), task_);
  };
  run_in_batches(net_, part_.count(), batch_size_, outputs, outputs_);
}

double mean_loss(Network& net, Part part, const Task& task, const ShuffledBatches& training) {
  const int size = training.batch_size();
  for (int i = 0; part.count() % size != 0; ++i) part.rows.push_back(part.rows[i]);
  BatchOptions options{.balance = training.options().balance};
  if (task.wants_two_views()) options.augment = training.options().augment;
  const ShuffledBatches batches(part, size, training.seed(), options);

  const NoGrad no_grad;
  net.eval();
  Tensor total = Tensor::full(part.device(), {}, 0);
  for (int batch = 0; batch < batches.per_epoch(); ++batch)
    total = total + task.loss(task.next_pass(net, batches));
  return total.item() / static_cast<double>(batches.per_epoch());
}

float reported_rank(const Tensor& z) {
  return static_cast<float>(Spectrum::of(z).effective_rank());
}

// erank() holds a float64 copy of the rows, which for a large part is more than the data.
bool fits_rank_kernel(const Tensor& z) { return z.shape()[0] <= 10'000; }

float whole_rank(const Tensor& z) {
  return fits_rank_kernel(z) ? erank(z).item() : reported_rank(z);
}

void bring_to_host(const std::vector<Tensor*>& tensors) {
  std::vector<Tensor*> away;
  std::size_t bytes = 0;
  for (Tensor* tensor : tensors) {
    if (!*tensor || !tensor->device().is_cuda()) continue;
    away.push_back(tensor);
    bytes += tensor->bytes();
  }
  if (away.empty()) return;

  const Device device = away.front()->device();
  Backend& backend = device.backend();
  const auto joined = backend.allocate<std::byte>(static_cast<Index>(bytes));
  std::byte* target = joined.get();
  for (const Tensor* tensor : away) {
    backend.copy(target, tensor->address(), tensor->bytes(), Backend::Copy::on_device);
    target += tensor->bytes();
  }
  std::vector<std::byte> downloaded(bytes);
  backend.copy(downloaded.data(), joined.get(), bytes, Backend::Copy::to_host);

  const Device host = Device::cpu(1);
  const std::byte* source = downloaded.data();
  for (Tensor* tensor : away) {
    *tensor = Tensor::empty(host, tensor->shape(), tensor->dtype());
    std::memcpy(tensor->address(), source, tensor->bytes());
    source += tensor->bytes();
  }
}

}  // namespace slender
