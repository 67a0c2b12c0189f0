// Resizing whose filter widens as the image shrinks, so that fine detail does not alias. It does
// one axis after the other, and rounds to bytes between.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/images/images.hpp"

namespace slender {
namespace {

// Weights are whole numbers of this many bits, as in Pillow.
constexpr int kWeightBits = 22;
constexpr std::int32_t kHalf = 1 << (kWeightBits - 1);

// The source pixels that make up one pixel of the result.
struct Taps {
  int first;
  std::vector<std::int32_t> weights{};
};

std::uint8_t byte_of(std::int32_t weighted_sum) {
  return std::clamp(weighted_sum >> kWeightBits, 0, 255);
}

double filter_weight(Filter filter, double distance) {
  const double x = std::abs(distance);
  if (filter == Filter::bilinear) return std::max(1 - x, 0.0);
  // Keys' cubic, with a = -1/2.
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? -0.5 * (((x - 5) * x + 8) * x - 4) : 0;
}

// For the `kept` pixels in the middle of an axis that is scaled from `size` to `scaled`.
std::vector<Taps> taps_of_axis(int size, Index scaled, int kept, Filter filter) {
  const double step = size / static_cast<double>(scaled);
  const double widening = std::max(step, 1.0);
  const double reach = widening * (filter == Filter::bilinear ? 1 : 2);
  const double cut_off = std::nearbyint(static_cast<double>(scaled - kept) / 2);
  std::vector<Taps> axis;
  for (int pixel = 0; pixel < kept; ++pixel) {
    const double centre = (cut_off + pixel + 0.5) * step;
    Taps& taps = axis.emplace_back(Taps{std::max(static_cast<int>(centre - reach), 0)});
    std::vector<double> weights;
    for (int source = taps.first; source < size && source < centre + reach; ++source)
      weights.push_back(filter_weight(filter, (source + 0.5 - centre) / widening));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights)
      taps.weights.push_back(std::lround(weight / total * (1 << kWeightBits)));
  }
  return axis;
}

Image resample_across(const Image& image, const std::vector<Taps>& axis) {
  Image result{image.height, static_cast<int>(axis.size())};
  result.rgb.resize(axis.size() * image.height * 3);
  std::uint8_t* target = result.rgb.data();
  for (Index row = 0; row < image.height; ++row) {
    for (const Taps& taps : axis) {
      const std::uint8_t* pixel = &image.rgb[(row * image.width + taps.first) * 3];
      std::int32_t red = kHalf;
      std::int32_t green = kHalf;
      std::int32_t blue = kHalf;
      for (const std::int32_t weight : taps.weights) {
        red += weight * *pixel++;
        green += weight * *pixel++;
        blue += weight * *pixel++;
      }
      for (const std::int32_t sum : {red, green, blue}) *target++ = byte_of(sum);
    }
  }
  return result;
}

// Whole rows are added up, which runs on vectors.
Image resample_down(const Image& image, const std::vector<Taps>& axis) {
  const Index row_size = Index{image.width} * 3;
  Image result{static_cast<int>(axis.size()), image.width};
  result.rgb.resize(axis.size() * row_size);
  auto target = result.rgb.begin();
  std::vector<std::int32_t> sums(row_size);
  for (const Taps& taps : axis) {
    std::ranges::fill(sums, kHalf);
    const std::uint8_t* row = &image.rgb[taps.first * row_size];
    for (const std::int32_t weight : taps.weights) {
      for (Index i = 0; i < row_size; ++i) sums[i] += weight * row[i];
      row += row_size;
    }
    target = std::transform(sums.begin(), sums.end(), target, byte_of);
  }
  return result;
}

}  // namespace

Image resize_and_crop(const Image& image, int height, int width, double zoom, Filter filter) {
  const double scale = zoom * std::max(static_cast<double>(height) / image.height,
                                       static_cast<double>(width) / image.width);
  const auto scaled = [scale](int size) { return static_cast<Index>(size * scale + 1e-6); };
  const std::vector<Taps> down = taps_of_axis(image.height, scaled(image.height), height, filter);
  const std::vector<Taps> across = taps_of_axis(image.width, scaled(image.width), width, filter);
  return resample_down(resample_across(image, across), down);
}

}  // namespace slender
