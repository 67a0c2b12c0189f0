// ResNet (He et al., 2016) as torchvision has it, with a bottleneck's stride on its 3x3
// convolution.
#include <array>
#include <map>

#include "engine/slender.hpp"
#include "models/nets/imagenet.hpp"

namespace slender {
namespace {

class ResNet final : public ImagenetNet {
 public:
  ResNet(Init& init, int depth, int classes) {
    const std::map<int, std::array<int, 4>> blocks{{18, {2, 2, 2, 2}},
                                                   {34, {3, 4, 6, 3}},
                                                   {50, {3, 4, 6, 3}},
                                                   {101, {3, 4, 23, 3}},
                                                   {152, {3, 8, 36, 3}}};
    add_step(1, "maxpool",
             [stem = add_unit(init, "conv1", "bn1", {3, 64, 7, 2, true})](const Tensor& x) {
               return max_pool(stem(x), 3, 2, 1);
             });
    int channels = 64;
    for (int stage = 0; stage < 4; ++stage) {
      const int count = blocks.at(depth)[stage];
      const int width = 64 << stage;
      for (int block = 0; block < count; ++block) {
        const int stride = stage > 0 && block == 0 ? 2 : 1;
        using Units = std::vector<UnitShape>;
        const Units units =
            depth < 50 ? Units{{channels, width, 3, stride, true}, {width, width, 3, 1, false}}
                       : Units{{channels, width, 1, 1, true},
                               {width, width, 3, stride, true},
                               {width, 4 * width, 1, 1, false}};
        add_block(init, fmt::format("layer{}.{}", stage + 1, block), units, stride,
                  block + 1 == count ? fmt::format("layer{}", stage + 1) : "");
        channels = units.back().outputs;
      }
    }
    add_step(0, "avgpool", global_average_pool);
    add_head(init, "fc", channels, classes);
  }

 private:
  struct UnitShape {
    int inputs;
    int outputs;
    int kernel;
    int stride;
    bool relu;
  };

  struct Unit {
    Tensor operator()(const Tensor& x) const { return (*norm)((*conv)(x)); }

    Conv2d* conv;
    BatchNorm* norm;
  };

  Unit add_unit(Init& init, const std::string& conv_name, const std::string& norm_name,
                const UnitShape& shape) {
    auto& conv = add_module<Conv2d>(conv_name, init, shape.inputs, shape.outputs, shape.kernel,
                                    ConvOptions{shape.stride, shape.kernel / 2}, Bias::without);
    draw_he_normal(init, conv.parameters().front());
    return {&conv,
            &add_module<BatchNorm>(norm_name, init, shape.outputs, Activation{.relu = shape.relu})};
  }

  void add_block(Init& init, const std::string& name, const std::vector<UnitShape>& shapes,
                 int stride, const std::string& checkpoint) {
    std::vector<Unit> path;
    for (std::size_t i = 1; i <= shapes.size(); ++i)
      path.push_back(add_unit(init, fmt::format("{}.conv{}", name, i),
                              fmt::format("{}.bn{}", name, i), shapes[i - 1]));
    const UnitShape projection{shapes.front().inputs, shapes.back().outputs, 1, stride, false};
    std::optional<Unit> shortcut;
    if (stride > 1 || projection.inputs != projection.outputs)
      shortcut = add_unit(init, name + ".downsample.0", name + ".downsample.1", projection);

    last_conv_step = steps().size();
    last_conv_parameters = path.back().conv->parameters();
    last_conv_is_normalised = true;
    add_step(static_cast<int>(path.size()), checkpoint, [path, shortcut](const Tensor& x) {
      Tensor y = x;
      for (const Unit& unit : path) y = unit(y);
      return relu(y + (shortcut ? (*shortcut)(x) : x));
    });
  }
};

}  // namespace

std::unique_ptr<ImagenetNet> make_resnet(Init& init, int depth, int classes) {
  return std::make_unique<ResNet>(init, depth, classes);
}

}  // namespace slender
