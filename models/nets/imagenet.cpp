#include "models/nets/imagenet.hpp"

#include <algorithm>
#include <cmath>

#include "engine/io/weights.hpp"
#include "engine/slender.hpp"

namespace slender {
namespace {

// Other libraries store these networks under names, and some in layouts, of their own.
void refuse_other_namings(const SafetensorsFile& file) {
  constexpr std::pair<const char*, const char*> kSigns[] = {
      {"embedder.convolution.", "Hugging Face Transformers"},
      {"kernel", "Keras or Flax"},
      {"_variance", "PaddlePaddle"},
      {"res2.0.conv1.", "Detectron2"}};
  for (const auto& [name, entry] : file.entries) {
    for (const auto& [sign, library] : kSigns) {
      if (name.find(sign) == std::string::npos) continue;
      throw InputError("{} has the names of {}, such as {}; it takes torchvision's or timm's",
                       file.path.string(), library, name);
    }
  }
}

// 0 if the file has no head.
int classes_in(const SafetensorsFile& file) {
  for (const auto& [name, entry] : file.entries) {
    const std::string plain = without_wrappers(name);
    if (plain != "fc.weight" && plain != "classifier.6.weight" && plain != "head.fc.weight")
      continue;
    // A head of another shape is named when it is loaded.
    return entry.array.extents.size() == 2 ? static_cast<int>(entry.array.extents[0]) : 1000;
  }
  return 0;
}

}  // namespace

std::vector<std::string> imagenet_architectures() {
  return {"alexnet",  "vgg11",    "vgg13",    "vgg16",    "vgg19",    "vgg11_bn",  "vgg13_bn",
          "vgg16_bn", "vgg19_bn", "resnet18", "resnet34", "resnet50", "resnet101", "resnet152"};
}

std::unique_ptr<ImagenetNet> ImagenetNet::make(const std::string& architecture, Init& init,
                                               int classes) {
  if (std::ranges::count(imagenet_architectures(), architecture) == 0)
    throw InputError(
        "'{}' is not alexnet, vgg11, 13, 16 or 19 (with or without _bn), or resnet18, 34, 50, 101 "
        "or 152",
        architecture);
  const auto depth = [&] {
    return std::stoi(architecture.substr(architecture.find_first_of("0123456789")));
  };
  std::unique_ptr<ImagenetNet> net;
  if (architecture == "alexnet") net = make_alexnet(init, classes);
  if (architecture.starts_with("vgg"))
    net = make_vgg(init, depth(), architecture.ends_with("_bn"), classes);
  if (architecture.starts_with("resnet")) net = make_resnet(init, depth(), classes);
  net->noise = init.noise;
  net->eval();
  // Their gradients' memory would double the network's.
  for (const Tensor& parameter : net->parameters()) parameter.freeze();
  init.device.backend().pool->release_idle_blocks();
  return net;
}

std::unique_ptr<ImagenetNet> ImagenetNet::load(const std::string& architecture,
                                               const std::filesystem::path& weights,
                                               const Device& device) {
  const SafetensorsFile file(weights);
  refuse_other_namings(file);
  Init init(device, 0);
  init.draws = false;
  auto net = make(architecture, init, classes_in(file));
  load_weights(*net, file,
               {{"classifier.0", "pre_logits.fc1"},
                {"classifier.3", "pre_logits.fc2"},
                {"classifier.6", "head.fc"}});
  return net;
}

void ImagenetNet::add_head(Init& init, const std::string& name, int inputs, int classes) {
  head_inputs_ = inputs;
  if (classes > 0) head_ = &add_module<Linear>(name, init, inputs, classes);
  add_step(1, "output", [this](const Tensor& x) { return has_head() ? (*head_)(x) : x; });
}

Linear& ImagenetNet::replace_head(Init& init, int classes) {
  return *(head_ = &add_module<Linear>("new_head", init, head_inputs_, classes));
}

void ImagenetNet::draw_he_normal(Init& init, const Tensor& weight) {
  if (!init.draws) return;
  const double fan_out = static_cast<double>(weight.count()) / weight.shape().back();
  weight.copy_from(static_cast<float>(std::sqrt(2 / fan_out)) *
                   random_normal(weight.shape(), init.noise));
}

}  // namespace slender
