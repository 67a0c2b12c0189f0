#include "models/nets/cnn.hpp"

#include "engine/ops/pooling.hpp"

namespace slender {

Cnn::Cnn(Init& init, const NetSpec& spec) {
  if (spec.input.rank() != 3 || spec.input[0] < 4 || spec.input[1] < 4) {
    throw InputError(
        "--model cnn needs images of at least 4 x 4 pixels, but a sample has shape {}; use --model "
        "mlp",
        spec.input);
  }
  int channels = spec.input[2];
  for (const int outputs :
       spec.hidden_or(spec.large() ? std::vector{64, 128, 256, 256} : std::vector{32, 64, 128})) {
    const std::size_t number = blocks_.size() + 1;
    const Activation then{.relu = true, .pool = number == 2 || number == 3};
    blocks_.push_back({add_module<Conv2d>(fmt::format("conv{}", number), init, channels, outputs, 3,
                                          ConvOptions{.padding = 1}, Bias::without),
                       add_module<BatchNorm>(fmt::format("bn{}", number), init, outputs, then)});
    channels = outputs;
  }
  dropout_ = &add_module<Dropout>("dropout", init, spec.dropout);
  add_top(init, spec, channels, Representation::relu, "");
}

Tensor Cnn::features(const Tensor& images) const {
  Tensor x = images;
  for (const Block& block : blocks_) x = block.norm(block.conv.summarised(x));
  return (*dropout_)(global_average_pool(x));
}

}  // namespace slender
