// AlexNet, VGG and ResNet, with torchvision's layers and names. They take standardised 224 x 224
// RGB.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/nn/linear.hpp"
#include "models/nets/network.hpp"

namespace slender {

std::vector<std::string> imagenet_architectures();

class ImagenetNet : public Network {
 public:
  // With random weights as torchvision draws them, in eval mode. With 0 classes it has no head.
  static std::unique_ptr<ImagenetNet> make(const std::string& architecture, Init& init,
                                           int classes = 1000);
  // From a safetensors file with torchvision's or timm's names, and any number of classes or no
  // head.
  static std::unique_ptr<ImagenetNet> load(const std::string& architecture,
                                           const std::filesystem::path& weights,
                                           const Device& device);

  // Without one, the last step passes the representation on as it is.
  bool has_head() const { return head_ != nullptr; }
  // Gives the last step a fresh linear layer, which is returned.
  Linear& replace_head(Init& init, int classes);

  // For fine-tuning: the step that holds the last convolution, its parameters, and the classifier's
  // without the head's.
  std::size_t last_conv_step = 0;
  std::vector<Tensor> last_conv_parameters;
  bool last_conv_is_normalised = false;
  std::vector<Tensor> classifier_parameters;
  Module* dropout = nullptr;
  std::optional<DeviceRandom> noise;  // which the dropout draws from

 protected:
  void add_head(Init& init, const std::string& name, int inputs, int classes);
  // Normal weights that keep the signal's size through a ReLU (He et al., 2015), by the fan-out.
  static void draw_he_normal(Init& init, const Tensor& weight);

 private:
  Linear* head_ = nullptr;
  int head_inputs_ = 0;
};

std::unique_ptr<ImagenetNet> make_alexnet(Init& init, int classes);
std::unique_ptr<ImagenetNet> make_vgg(Init& init, int depth, bool normalised, int classes);
std::unique_ptr<ImagenetNet> make_resnet(Init& init, int depth, int classes);

}  // namespace slender
