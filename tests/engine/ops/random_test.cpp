#include <numbers>

#include "tests/support/test.hpp"

namespace slender::test {
namespace {

// The expected words are the known answers that Philox's authors publish with Random123.
TEST_CASE("the generator is Philox4x32-10") {
  const auto words = [](const kernels::RandomSequence& sequence, std::uint64_t group) {
    const kernels::RandomWords made = sequence.words(group);
    return std::vector<std::uint32_t>(made.word, made.word + 4);
  };
  CHECK(words({0, 0, 0}, 0) ==
        std::vector<std::uint32_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(words({0x299f31d0a4093822, 0x03707344, 0x13198a2e}, 0x85a308d3243f6a88) ==
        std::vector<std::uint32_t>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("normal values are Box and Muller's of the sequence", "[launches]") {
  for (const int count : {1, 6, 5'003}) {
    HostRandom random(9, Purpose::noise);
    Array expected = Array::zeros({count});
    for (int i = 0; i < count; i += 2) {
      const double radius = std::sqrt(-2 * std::log(double{random.uniform()}));
      const double angle = 2 * std::numbers::pi * random.uniform();
      expected[i] = radius * std::cos(angle);
      if (i + 1 < count) expected[i + 1] = radius * std::sin(angle);
    }
    CHECK(relative_error(random_normal({count}, DeviceRandom(test_device(), 9)), expected, 1) <
          1e-5);
  }
}

}  // namespace
}  // namespace slender::test
