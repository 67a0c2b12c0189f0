// The seven methods that the IDRR paper compares. Each is a setting of the same four regularisers.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/error.hpp"

namespace slender {

struct Method {
  bool penalises_rank() const { return lambda > 0; }

  std::string_view name;
  std::string_view title;
  float weight_decay = 0;
  float dropout = 0;
  float jacobian = 0;
  float lambda = 0;        // the rank penalty's weight at the start
  float lambda_decay = 1;  // the share of it that is left at the end
};

constexpr std::array<Method, 7> kMethods{{
    {.name = "standard", .title = "Standard"},
    {.name = "weight-decay", .title = "Weight Decay", .weight_decay = 1e-3F},
    {.name = "dropout", .title = "Dropout", .dropout = 0.3F},
    {.name = "jacobian", .title = "Jacobian", .jacobian = 0.01F},
    {.name = "idrr", .title = "IDRR", .lambda = 0.1F},
    {.name = "idrr-adaptive", .title = "IDRR-Adaptive", .lambda = 0.2F, .lambda_decay = 0.1F},
    {.name = "idrr+dropout", .title = "IDRR+Dropout", .dropout = 0.3F, .lambda = 0.05F},
}};

inline std::vector<std::string> method_names() {
  std::vector<std::string> names;
  names.reserve(kMethods.size());
  for (const Method& method : kMethods) names.emplace_back(method.name);
  return names;
}

inline const Method& method_named(std::string_view name) {
  for (const Method& method : kMethods) {
    if (method.name == name) return method;
  }
  throw InputError("--method: '{}' is not a method", name);
}

}  // namespace slender
