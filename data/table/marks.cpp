#include "data/table/marks.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace slender::table {

double MarkVotes::add(std::string_view text, Index line) {
  const auto note_two_readings = [&] {
    two_readings = text;
    line_of_two_readings = line;
  };
  // The usual cell is a plain number. A point in it fits a decimal comma only by marking thousands.
  // The sign is hidden from the parser, whose branch on it would be wrong half of the time.
  const int minus = text.starts_with('-') ? 1 : 0;
  const char* digits = text.data() + minus;
  const char* end = text.data() + text.size();
  double size = NAN;
  const bool is_number = std::from_chars(digits, end, size).ptr == end && !std::isnan(size);
  if (is_number && !std::signbit(size)) {  // which would be a second minus
    const char* mark = std::find(digits, end, '.');
    const bool has_point = mark != end;
    const bool marks_thousands = end - mark == 4 && has_groups_of_three(text, ',');
    ++filled;
    ++point;
    comma += !has_point || marks_thousands ? 1 : 0;
    has_hundreds = has_hundreds || (!has_point && size >= 10);
    if (marks_thousands) note_two_readings();
    return std::copysign(size, 1 - 2 * minus);
  }
  const auto by_point = cell_number(text, '.');
  if (by_point ? std::isnan(*by_point) : is_gap(text)) return NAN;
  const auto by_comma = cell_number(text, ',');
  ++filled;
  point += by_point ? 1 : 0;
  comma += by_comma ? 1 : 0;
  if (by_point && by_comma && by_point != by_comma) note_two_readings();
  if (by_point == by_comma && std::abs(by_point.value_or(0)) >= 10) has_hundreds = true;
  if (by_point && text.find(',') != std::string_view::npos) has_thousands = true;
  return by_point.value_or(NAN);
}

void MarkVotes::add(const MarkVotes& others) {
  filled += others.filled;
  point += others.point;
  comma += others.comma;
  has_hundreds = has_hundreds || others.has_hundreds;
  has_thousands = has_thousands || others.has_thousands;
  if (others.line_of_two_readings <= line_of_two_readings) return;
  two_readings = others.two_readings;
  line_of_two_readings = others.line_of_two_readings;
}

std::optional<char> decimal_mark(const MarkVotes& votes, const std::set<char>& of_others,
                                 const Layout& layout, const RowsRequest& request) {
  if (layout.frame != nullptr) return '.';
  if (request.options.decimal != '\0') return request.options.decimal;
  if (votes.point != votes.comma) return votes.winner();
  if (of_others.size() == 1) return *of_others.begin();
  if (votes.two_readings.empty()) return '.';
  const char shown = votes.two_readings.find(',') != std::string::npos ? ',' : '.';
  const bool may_be_european = layout.delimiter == ';' || layout.delimiter == '\t';
  if (shown == '.' && !may_be_european) return '.';
  if (request.schema != nullptr && request.schema->decimal != '\0') return request.schema->decimal;
  const bool usual = shown == '.' || layout.delimiter == ';';
  return usual && !votes.has_hundreds ? std::optional(shown) : std::nullopt;
}

}  // namespace slender::table
