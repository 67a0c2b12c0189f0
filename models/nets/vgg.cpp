// AlexNet and VGG: convolutions and pools, then three linear layers. torchvision names a layer by
// its place in a list that counts ReLUs, pools and dropouts too.
#include "engine/slender.hpp"
#include "models/nets/imagenet.hpp"

namespace slender {
namespace {

class ConvolutionStack final : public ImagenetNet {
 public:
  ConvolutionStack(Init& init, bool is_vgg, bool normalised)
      : init_(init), is_vgg_(is_vgg), normalised_(normalised) {}

  // A ReLU before a max pool gives the same as one after it, which has a quarter of the values.
  void add_conv(int outputs, int kernel, const ConvOptions& options, bool before_pool) {
    auto& conv = add_module<Conv2d>(next_name(), init_, channels_, outputs, kernel, options);
    auto* norm = normalised_
                     ? &add_module<BatchNorm>(next_name(), init_, outputs, Activation{.relu = true})
                     : nullptr;
    ++place_;
    channels_ = outputs;
    last_conv_step = steps().size();
    last_conv_parameters = conv.parameters();
    last_conv_is_normalised = normalised_;
    if (is_vgg_) {
      draw_he_normal(init_, last_conv_parameters[0]);
      last_conv_parameters[1].fill(0);
    }
    add_step(1, "", [&conv, norm, before_pool](const Tensor& x) {
      if (norm != nullptr) return (*norm)(conv(x));
      return before_pool ? conv(x) : relu(conv(x));
    });
  }

  void add_pool(int kernel) {
    ++place_;
    add_step(0, fmt::format("pool{}", ++pools_),
             [kernel](const Tensor& x) { return relu(max_pool(x, kernel, 2)); });
  }

  // VGG drops out after each hidden layer, and AlexNet before.
  void add_classifier(int side, int classes) {
    constexpr int kWidth = 4096;
    add_step(0, "",
             [side](const Tensor& x) { return flatten(adaptive_average_pool(x, side, side)); });
    auto& drop = add_module<Dropout>("dropout", init_, 0.5F);
    dropout = &drop;
    for (const int layer : {0, 1}) {
      auto& linear = add_module<Linear>(fmt::format("classifier.{}", 3 * layer + (is_vgg_ ? 0 : 1)),
                                        init_, layer == 0 ? side * side * channels_ : kWidth,
                                        kWidth, Bias::with, layer == 0 ? channels_ : 1);
      const std::vector<Tensor> parameters = linear.parameters();
      classifier_parameters.insert(classifier_parameters.end(), parameters.begin(),
                                   parameters.end());
      if (is_vgg_) parameters[1].fill(0);
      add_step(1, fmt::format("fc{}", layer + 1),
               [&linear, &drop, after = is_vgg_](const Tensor& x) {
                 return after ? drop(relu(linear(x))) : relu(linear(drop(x)));
               });
    }
    add_head(init_, "classifier.6", kWidth, classes);
  }

 private:
  std::string next_name() { return fmt::format("features.{}", place_++); }

  Init& init_;  // used only while the network is built
  bool is_vgg_;
  bool normalised_;
  int channels_ = 3;
  int place_ = 0;
  int pools_ = 0;
};

}  // namespace

std::unique_ptr<ImagenetNet> make_alexnet(Init& init, int classes) {
  auto net = std::make_unique<ConvolutionStack>(init, false, false);
  net->add_conv(64, 11, {.stride = 4, .padding = 2}, /*before_pool=*/true);
  net->add_pool(3);
  net->add_conv(192, 5, {.padding = 2}, /*before_pool=*/true);
  net->add_pool(3);
  for (const int outputs : {384, 256})
    net->add_conv(outputs, 3, {.padding = 1}, /*before_pool=*/false);
  net->add_conv(256, 3, {.padding = 1}, /*before_pool=*/true);
  net->add_pool(3);
  net->add_classifier(6, classes);
  return net;
}

std::unique_ptr<ImagenetNet> make_vgg(Init& init, int depth, bool normalised, int classes) {
  auto net = std::make_unique<ConvolutionStack>(init, true, normalised);
  const int early = depth == 11 ? 1 : 2;
  const int late = (depth - 3 - 2 * early) / 3;
  for (const int outputs : {64, 128, 256, 512, 512}) {
    const int layers = outputs <= 128 ? early : late;
    for (int layer = 1; layer <= layers; ++layer)
      net->add_conv(outputs, 3, {.padding = 1}, /*before_pool=*/layer == layers);
    net->add_pool(2);
  }
  net->add_classifier(7, classes);
  return net;
}

}  // namespace slender
