#include "kernels/emulator/settings.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

namespace slender::emulator {
namespace {

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kGiB = kKiB * kKiB * kKiB;

Order order_named(std::string_view name) {
  if (name == "forward") return Order::forward;
  if (name == "reversed") return Order::reversed;
  if (name == "shuffled") return Order::shuffled;
  throw std::invalid_argument(
      fmt::format("SLENDER_EMULATED_ORDER is '{}', not forward, reversed or shuffled", name));
}

std::string_view environment(const char* variable, std::string_view unset) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : unset;
}

}  // namespace

cudaDeviceProp card_named(std::string_view name) {
  if (name == "t4") return {"emulated T4", 7, 5, 40, 1024, 64 * kKiB, 15 * kGiB};
  if (name == "a100") return {"emulated A100", 8, 0, 108, 2048, 163 * kKiB, 40 * kGiB};
  if (name == "rtx3090") return {"emulated RTX 3090", 8, 6, 82, 1536, 99 * kKiB, 24 * kGiB};
  if (name == "h100") return {"emulated H100", 9, 0, 132, 2048, 227 * kKiB, 80 * kGiB};
  throw std::invalid_argument(
      fmt::format("SLENDER_EMULATED_GPU is '{}', not t4, a100, rtx3090 or h100", name));
}

Settings& settings() {
  static Settings current{card_named(environment("SLENDER_EMULATED_GPU", "h100")),
                          order_named(environment("SLENDER_EMULATED_ORDER", "shuffled"))};
  return current;
}

int architecture() { return settings().card.major * 10 + settings().card.minor; }

}  // namespace slender::emulator
