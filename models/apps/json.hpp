#pragma once

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace slender {

using Json = nlohmann::ordered_json;

// A path need not be valid UTF-8, and must not cost the user a result.
inline void print_json(const Json& value) {
  fmt::print("{}\n", value.dump(2, ' ', false, Json::error_handler_t::replace));
}

// The double that prints as this float does: 0.05, not 0.05000000074505806.
inline double shortest(float value) { return std::stod(fmt::format("{}", value)); }

}  // namespace slender
