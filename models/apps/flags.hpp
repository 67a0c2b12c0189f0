// Command-line parsing that the binaries share.
#pragma once

#include <CLI/CLI.hpp>

#include <charconv>

#include "models/apps/common.hpp"

namespace slender {

// Stricter than CLI11's own conversion, which reads 010 as 8, -1 as 2^64 - 1, and takes "nan".
template <class Number>
Number parse_number(std::string_view flag, std::string_view text, Number least, Number most) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end || !(value >= least && value <= most)) {
    throw InputError("{}: '{}' is not a {} from {} to {}", flag, text,
                     std::is_integral_v<Number> ? "whole number" : "number", least, most);
  }
  return value;
}

template <class Number, class Target>
CLI::Option* add_number(CLI::App& app, const std::string& flag, Target& target, Number least,
                        Number most, const std::string& help) {
  const auto store = [=, &target](const std::string& text) {
    target = parse_number(flag, text, least, most);
  };
  return app.add_option_function<std::string>(flag, store, help)
      ->type_name(std::is_integral_v<Number> ? "N" : "X");
}

void add_choice(CLI::App& app, const std::string& flag, const std::vector<std::string>& choices,
                const std::function<void(const std::string&)>& store, const std::string& help);

using RewriteArguments = std::function<std::vector<std::string>(std::vector<std::string>)>;

void add_common_flags(CLI::App& app, CommonOptions& options);

// Parses, runs the callbacks, and turns whatever happens into a message and an exit code: 0 done,
// 1 failed, 2 bad usage or input, 130 interrupted.
int run_app(CLI::App& app, int argc, const char* const* argv, const RewriteArguments& rewrite = {});

}  // namespace slender
