#include "engine/random.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace slender {

std::uint32_t HostRandom::word() {
  if (drawn_ % 4 == 0) words_ = sequence_.words(drawn_ / 4);
  return words_.word[drawn_++ % 4];
}

double HostRandom::normal() {
  const double radius = std::sqrt(-2 * std::log(double{uniform()}));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

// Fisher-Yates by hand, because std::shuffle differs between standard libraries.
std::vector<std::int32_t> HostRandom::permutation(int count) {
  std::vector<std::int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int i = count - 1; i > 0; --i) std::swap(order[i], order[below(i + 1)]);
  return order;
}

}  // namespace slender
