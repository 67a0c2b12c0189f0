#pragma once

#include "data/dataset.hpp"
#include "engine/random.hpp"

namespace slender::test {

// Random square images with labels 0 to 9 in turn. The test part is the training part again.
inline Dataset noise_images(int count, int side, int channels) {
  const Shape shape{count, side, side, channels};
  HostRandom random(0, Purpose::other);
  std::vector<std::uint8_t> pixels(shape.count());
  for (std::uint8_t& pixel : pixels) pixel = random.word() % 256;
  std::vector<std::int32_t> labels(count);
  for (int row = 0; row < count; ++row) labels[row] = row % 10;
  const Device cpu = Device::cpu(1);
  const Samples samples{Tensor::from(cpu, shape, pixels), Tensor::from(cpu, {count}, labels)};
  return {"noise", samples, {samples.features.clone(), samples.labels}, 10, {count - 1, 1, count}};
}

}  // namespace slender::test
