// The two kinds of mistake that Slender tells apart. Anything else is a std::runtime_error.
#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace slender {

// A flag or a file is at fault. The message names it, the place and the cause.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

// The calling code is at fault. The message starts with the op's name.
template <class... Args>
void require(bool condition, fmt::format_string<Args...> message, Args&&... args) {
  if (!condition) throw std::invalid_argument(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace slender
