#pragma once

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace slender {

using Json = nlohmann::ordered_json;

// A path or a label need not be valid UTF-8, and must not cost the user a result.
inline std::string to_text(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline void print_json(const Json& value) { fmt::print("{}", to_text(value)); }

// The double that prints as this float does: 0.05, not 0.05000000074505806.
inline double shortest(float value) { return std::stod(fmt::format("{}", value)); }

}  // namespace slender
