// Finds a column's decimal mark, by which of the two makes more of its cells numbers.
#pragma once

#include "data/table/table.hpp"

namespace slender::table {

struct MarkVotes {
  // Returns the number with a decimal point, or NaN.
  double add(std::string_view text, Index line);
  void add(const MarkVotes& others);
  char winner() const { return point > comma ? '.' : ','; }

  Index filled = 0;
  Index point = 0;
  Index comma = 0;
  std::string two_readings{};  // the last cell that has them, such as 1.927
  Index line_of_two_readings = 0;
  bool has_hundreds = false;   // such as 426, beside which that may well be 1927
  bool has_thousands = false;  // if the point wins
};

// The mark that fits more of the column. If both fit, it is that of the other columns, or else that
// of the training table, or else the usual one for the delimiter. Nothing, if none of those tells.
std::optional<char> decimal_mark(const MarkVotes& votes, const std::set<char>& of_others,
                                 const Layout& layout, const RowsRequest& request);

}  // namespace slender::table
