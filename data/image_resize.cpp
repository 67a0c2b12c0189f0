// Bilinear resizing whose triangle widens as the image shrinks, so that fine detail does not alias.
// One axis after the other, rounding to bytes between, as Pillow does.
#include <algorithm>
#include <cmath>

#include "data/images.hpp"

namespace slender {
namespace {

// Resizes an image's columns from its height to `scaled`, keeps `kept` rows from the middle, and
// transposes, so that two calls do both axes.
Image resize_down_and_transpose(const Image& image, Index scaled, int kept) {
  Image result{image.width, kept, std::vector<std::uint8_t>(Index{image.width} * kept * 3)};
  const double step = static_cast<double>(image.height) / static_cast<double>(scaled);
  const double radius = std::max(step, 1.0);
  const Index line = Index{image.width} * 3;
  std::vector<float> sums(line);
  for (int row = 0; row < kept; ++row) {
    const double centre =
        (std::nearbyint(static_cast<double>(scaled - kept) / 2) + row + 0.5) * step;
    std::ranges::fill(sums, 0.0F);
    float total = 0;
    for (int source = std::max(static_cast<int>(centre - radius), 0);
         source < image.height && source < centre + radius; ++source) {
      const auto weight =
          static_cast<float>(std::max(1 - std::abs(source + 0.5 - centre) / radius, 0.0));
      total += weight;
      for (Index i = 0; i < line; ++i) sums[i] += weight * image.rgb[source * line + i];
    }
    for (Index i = 0; i < line; ++i)
      result.rgb[(i / 3 * kept + row) * 3 + i % 3] =
          static_cast<std::uint8_t>(std::lrint(sums[i] / total));
  }
  return result;
}

}  // namespace

Image resize_and_crop(const Image& image, int height, int width, double zoom) {
  const double scale = zoom * std::max(static_cast<double>(height) / image.height,
                                       static_cast<double>(width) / image.width);
  const auto scaled = [scale](int size) { return static_cast<Index>(size * scale + 1e-6); };
  return resize_down_and_transpose(resize_down_and_transpose(image, scaled(image.height), height),
                                   scaled(image.width), width);
}

}  // namespace slender
