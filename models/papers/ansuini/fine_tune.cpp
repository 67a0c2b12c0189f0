#include "models/papers/ansuini/fine_tune.hpp"

#include <span>

#include "engine/slender.hpp"

namespace slender {
namespace {

// What the frozen layers make of each image, which no epoch changes.
Part frozen_features(ImagenetNet& net, const Part& images) {
  const Tensors frozen = run_over(net, images, /*batch_size=*/8, [&](const Batch& batch) {
    return Tensors{net.run(batch.images, 0, net.last_conv_step), batch.labels};
  });
  const Tensor& features = frozen.front();
  Part part;
  const Shape sample(features.shape().begin() + 1, features.shape().end());
  part.source = {features, frozen.back(), Tensor::full(images.device(), sample, 0),
                 Tensor::full(images.device(), sample, 1)};
  return part;
}

// The steps from the last convolution on. Its state is only what is learnt, and so is a checkpoint.
class TrainableTail final : public Network {
 public:
  TrainableTail(const ImagenetNet& net, const std::vector<Tensor>& classifier) {
    for (const auto& group : {net.last_conv_parameters, classifier}) {
      for (const Tensor& tensor : group) add_parameter(std::to_string(state().size()), tensor);
    }
    add_step(0, "", [this, &net](const Tensor& x) {
      // Batch norms keep their statistics, so only dropout follows the mode.
      if (net.dropout != nullptr) net.dropout->set_mode(mode());
      return net.run(x, net.last_conv_step, net.steps().size());
    });
  }
};

// As PyTorch draws a new layer. Each bias follows its weight, and has the same fan-in.
void draw_afresh(Init& init, const std::vector<Tensor>& parameters) {
  Index fan_in = 0;
  for (const Tensor& tensor : parameters) {
    const Shape& shape = tensor.shape();
    if (shape.rank() > 1) fan_in = shape.count(1, shape.rank());
    tensor.copy_from(init.uniform(shape, fan_in));
  }
}

// The rate is cut tenfold every seven epochs.
Training::Update sgd_on(const std::vector<Tensor>& parameters, float first_rate) {
  const auto rate = [first_rate](int epoch, int /*epochs*/) {
    const int cuts = epoch / 7;
    return static_cast<float>(first_rate * std::pow(0.1, cuts));
  };
  return {std::make_shared<Sgd>(parameters, SgdOptions{first_rate, 0.9F}), rate};
}

}  // namespace

double fine_tune(ImagenetNet& net, const Part& images, int classes, int epochs,
                 const JobSite& site) {
  Part training = frozen_features(net, images);
  Part held_out{images.source, {}};
  std::vector<int> seen(classes);
  const std::vector<std::int32_t> labels = training.source.labels.download<std::int32_t>();
  for (int row = 0; row < images.count(); ++row) {
    const int place_in_class = ++seen[labels[row]];
    if (place_in_class % 6 == 0) {
      held_out.rows.push_back(images.rows[row]);
    } else {
      training.rows.push_back(row);
    }
  }
  if (held_out.rows.empty()) throw InputError("fine-tuning takes at least 6 images of a class");

  Init init(images.device(), 1);  // a network with random weights has seed 0
  // The frozen statistics of a batch norm would not fit a new convolution.
  if (!net.last_conv_is_normalised) draw_afresh(init, net.last_conv_parameters);
  draw_afresh(init, net.classifier_parameters);
  std::vector<Tensor> classifier = net.replace_head(init, classes).parameters();
  std::ranges::copy(net.classifier_parameters, std::back_inserter(classifier));
  Trainer trainer({.net = std::make_shared<TrainableTail>(net, classifier),
                   .noise = net.noise.value(),
                   .batches = ShuffledBatches(training, /*batch_size=*/6, /*seed=*/0),
                   .updates = {sgd_on(net.last_conv_parameters, 1e-4F), sgd_on(classifier, 1e-3F)},
                   .epochs = epochs});
  site.train(trainer);
  return accuracy_on(net, held_out, 8);
}

WithRectifiedOutput::WithRectifiedOutput(Network& net) {
  net.eval();
  for (const Step& step : std::span(net.steps()).first(net.steps().size() - 1))
    add_step(step.layers, step.tap, step.forward);
  add_step(1, "output", [&net](const Tensor& z) { return relu(net.run_head(z)); });
}

}  // namespace slender
