// Decides which of a table's columns are features and which is the label, and says what it leaves
// out.
#pragma once

#include "data/table/layout.hpp"

namespace slender::table {

struct Columns {
  // Reads the whole table once.
  Columns(const Layout& layout, const RowsRequest& request);

  Index rows = 0;
  std::vector<std::size_t> features;
  std::optional<std::size_t> label;
};

}  // namespace slender::table
