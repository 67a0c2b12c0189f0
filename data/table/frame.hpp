// A table that is in memory, such as a data frame of Python's. It is read by the rules for a file's
// columns, so it gives the same features as its CSV would.
#pragma once

#include <set>
#include <span>
#include <variant>

#include "data/rows/rows.hpp"

namespace slender {

struct Frame {
  using Numbers = std::span<const double>;  // NaN is a gap
  using Texts = std::vector<std::string>;   // an empty one is a gap
  using Column = std::variant<Numbers, Texts>;

  std::string origin;              // for messages
  std::vector<std::string> names;  // one for each column, or none
  std::vector<Column> columns;
  Index rows = 0;
  std::set<std::size_t> categorical{};       // the columns whose dtype says so
  std::function<void()> before_each_band{};  // may throw, to end a long reading
};

Rows read_frame(const Frame& frame, const RowsRequest& request);

}  // namespace slender
