// What Ansuini et al. report, for setting beside ours. It is read from the figures in their
// repository.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace slender::ansuini_paper {

// Figure 2A: TwoNN of VGG-16-R, from its input to its output.
inline const std::vector<double> kVgg16R{29, 72, 62, 44, 19, 11.6, 7.8, 6.3, 5.3};

struct LastHidden {
  double twonn;
  double top5_error;  // in percent, of torchvision's first weights
};

// Figure 4.
inline const std::map<std::string, LastHidden> kNetworks{
    {"alexnet", {25.2, 20.9}},  {"vgg11", {18.4, 11.4}},   {"vgg13", {18.6, 10.8}},
    {"vgg16", {15.9, 9.6}},     {"vgg19", {14.6, 9.1}},    {"vgg11_bn", {15.5, 10.2}},
    {"vgg13_bn", {14.9, 9.6}},  {"vgg16_bn", {12.8, 8.5}}, {"vgg19_bn", {12.5, 8.2}},
    {"resnet18", {18.6, 10.9}}, {"resnet34", {15.2, 8.6}}, {"resnet50", {13.9, 7.1}},
    {"resnet101", {12.8, 6.4}}, {"resnet152", {12.4, 5.9}}};

// Figure 6B: TwoNN of the small net, from its input to its output.
inline const std::map<std::string, std::vector<double>> kSmallNet{
    {"trained", {13.2, 12.6, 11.9, 9.7, 9.3, 7.8, 6.1}},
    {"luminance", {3.0, 3.0, 3.2, 8.0, 8.3, 7.4, 6.2}},
    {"shuffled", {13.2, 13.5, 13.0, 12.8, 17.7, 21.4, 8.9}}};

}  // namespace slender::ansuini_paper
