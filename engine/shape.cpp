#include "engine/shape.hpp"

// Out of line, since fmt's machinery would add seconds to the build of every file.
fmt::format_context::iterator fmt::formatter<slender::Shape>::format(const slender::Shape& shape,
                                                                     format_context& context) {
  std::string extents;
  for (const int extent : shape)
    extents += fmt::format("{}{}", extents.empty() ? "" : ", ", extent);
  return fmt::format_to(context.out(), "[{}]", extents);
}
