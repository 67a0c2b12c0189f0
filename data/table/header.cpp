// The header is a line of words above columns of numbers, or a line with the label's name. What
// stands above it is a title, and a line without numbers below it gives units.
#include <algorithm>
#include <cmath>

#include "data/table/table.hpp"

namespace slender::table {
namespace {

// One of the first lines, seen against the lines below it.
struct TopLine {
  TopLine(const Layout& layout, std::span<const Record> from_here)
      : record{from_here.front().line, from_here.front().fields, from_here.front().written},
        below(from_here.subspan(1)),
        comment(layout.is_comment(record)) {
    if (comment && layout.delimiter == ' ' && record.field(0) == "#") {  // numpy.savetxt's header
      record.fields.erase(record.fields.begin());
      --record.written;
    }
    const std::size_t fields = record.fields.size();
    filled = fields - std::ranges::count(record.fields, "");
    for (std::size_t column = 0; column < std::min(fields, layout.width); ++column) {
      const std::string_view text = record.fields[column];
      if (is_gap(text)) continue;
      const auto value = layout.numeric[column] ? cell_number(text) : std::nullopt;
      if (value) numbers.emplace_back(column, *value);
      if (!value && layout.numeric[column]) ++words;
      if (!value && !recurs) recurs = recurs_below(column);
    }
    // R and pandas give their column of row names no place in the header.
    if (record.written + 1 == layout.width) {
      std::set<std::string_view> firsts;
      for (const Record& other : below) firsts.insert(other.field(0));
      const bool like_names = !layout.numeric[0] || std::ranges::all_of(firsts, is_digits);
      above_row_names = like_names && firsts.size() == below.size();
    }
    const bool as_wide = record.written >= layout.width && fields <= layout.width;
    spans = (as_wide && 2 * fields > layout.width) || above_row_names;
  }

  bool recurs_below(std::size_t column) const {
    return std::ranges::any_of(
        below, [&](const Record& other) { return other.field(column) == record.field(column); });
  }

  Record record;
  std::span<const Record> below;
  bool comment;
  std::size_t filled;
  std::vector<std::pair<std::size_t, double>> numbers;  // in the numeric columns, by column
  std::size_t words = 0;                                // cells of text in the numeric columns
  bool recurs = false;  // whether a text of it comes again below, as a label would
  bool above_row_names = false;
  bool spans;  // whether it has a cell for each column
};

// The label's name, or all the names that a network was trained with.
bool has_known_names(const TopLine& line, const RowsRequest& request) {
  const auto plain = [](std::string_view name) { return lower_case(bare_name(name)); };
  const std::set<std::string> labels{"label", "class", "target", plain(request.options.label)};
  std::set<std::string> names;
  for (std::size_t column = 0; column < line.record.fields.size(); ++column) {
    const std::string name = *names.insert(plain(line.record.fields[column])).first;
    const bool is_a_word = !name.empty() && !cell_number(name);
    if (labels.contains(name) && is_a_word && !line.recurs_below(column)) return true;
  }
  const auto is_here = [&](const std::string& name) { return names.contains(plain(name)); };
  const bool trained_with_names = request.schema != nullptr && !request.schema->columns.empty();
  return trained_with_names && std::ranges::all_of(request.schema->columns, is_here);
}

// Either far outside the range of the numbers below it, or a whole number that stands above
// fractions and is not near the first of them, as 2020 is above 0.37.
bool is_out_of_place(const TopLine& line, std::size_t column, double value) {
  std::vector<double> below;
  for (const Record& record : line.below) {
    if (const auto other = cell_number(record.field(column))) below.push_back(*other);
  }
  if (below.size() < 8) return false;
  const auto [least, most] = std::ranges::minmax(below);
  const auto wholes = std::ranges::count_if(below, [](double x) { return x == std::floor(x); });
  const bool only_whole = is_digits(line.record.field(column)) && 20 * wholes < std::ssize(below);
  const bool jumps = std::abs(value - below.front()) > (most - least) / 10;
  return value < 2 * least - most || value > 2 * most - least || (only_whole && jumps);
}

// Whether its numbers are whole, and go first, first + 1, first + 2 and so on.
bool counts_from(const TopLine& line, double first) {
  return line.numbers.size() > 1 && std::ranges::all_of(line.numbers, [&](const auto& cell) {
           return cell.second == first++ && is_digits(line.record.field(cell.first));
         });
}

// Such as years or wavelengths: numbers in order, and unlike those below them.
bool looks_like_an_axis(const TopLine& line) {
  const auto looked_at = std::min<std::size_t>(line.numbers.size(), 64);
  std::vector<double> values;
  std::size_t out_of_place = 0;
  for (const auto& [column, value] : std::span(line.numbers).first(looked_at)) {
    values.push_back(value);
    out_of_place += is_out_of_place(line, column, value) ? 1 : 0;
  }
  if (values.size() < 3 || out_of_place == 0) return false;
  const bool in_order = std::ranges::adjacent_find(values, std::less_equal()) == values.end() ||
                        std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
  return counts_from(line, values.front()) || (in_order && 2 * out_of_place > values.size());
}

// The likeliest line of names above the first full row of numbers, or 0.
Index line_of_names(const Layout& layout, std::span<const Record> top, const RowsRequest& request) {
  const auto least_numbers = std::min<std::size_t>(std::ranges::count(layout.numeric, true), 2);
  Index best = 0;
  std::tuple<bool, bool, bool, bool> best_merit;
  for (; !top.empty(); top = top.subspan(1)) {
    const TopLine line(layout, top);
    const bool known = has_known_names(line, request);
    const bool half_filled = 2 * line.filled >= layout.width;
    const bool like_a_row = line.numbers.size() >= least_numbers && line.words == 0 && half_filled;
    if (like_a_row && !line.comment && !known) {
      const bool below_a_comment = !std::get<2>(best_merit);
      return below_a_comment && looks_like_an_axis(line) ? 0 : best;
    }
    const bool only_words = line.numbers.empty() && line.words > 0;
    // A header with too few names is kept, to be refused, since the delimiter is then in doubt.
    const bool nearly = known || (layout.delimiter != ' ' && line.filled > 1 && half_filled);
    const bool wide_enough = line.spans || (nearly && !line.comment);
    const std::tuple merit(line.spans, known, !line.comment, line.filled == layout.width);
    if ((known || only_words) && wide_enough && merit > best_merit)
      std::tie(best, best_merit) = std::pair(line.record.line, merit);
  }
  return best;
}

// For a first line that no words give away as a header.
bool is_header_after_all(const TopLine& line, const Layout& layout, const RowsRequest& request) {
  if (request.options.header) return *request.options.header;
  // pandas names its columns 0, 1, 2, ... by default.
  if (counts_from(line, 0) && (line.numbers.size() >= 5 || line.record.field(0).empty())) {
    request.options.note(
        fmt::format("{}: line {} counts from 0, and is taken for a header; `header no` keeps it.",
                    layout.origin, line.record.line));
    return true;
  }
  const bool only_text = std::ranges::count(layout.numeric, true) == 0 && !line.below.empty();
  const bool new_words = (line.words > 0 || only_text) && !line.recurs;
  if (!new_words && !counts_from(line, 0) && !looks_like_an_axis(line)) return false;
  if (request.schema != nullptr && request.schema->header) return *request.schema->header;
  throw InputError(
      "{}, line {}: this may be a header or a row of data; give `header yes` or `header no`",
      layout.origin, line.record.line);
}

// In a table without a line of names.
bool is_title(const TopLine& line, const Layout& layout) {
  // word2vec and scikit-learn start with the numbers of rows and features.
  const bool gives_the_size = is_digits(line.record.field(0)) && line.record.numbers() == 2 &&
                              line.record.field(1) == std::to_string(layout.width - 1);
  if (gives_the_size && (line.record.written != layout.width || line.words > 0)) return true;
  const bool row_with_gaps = line.words == 0 && (line.recurs || !line.numbers.empty());
  return !line.spans && !row_with_gaps && line.numbers.size() < 2;
}

bool is_units(const TopLine& line) {
  const auto is_dashes = [](std::string_view text) {
    return !text.empty() && text.find_first_not_of("-–—") == std::string::npos;
  };
  const bool has_units = line.words > 0 || std::ranges::any_of(line.record.fields, is_dashes);
  return has_units && line.numbers.empty() && !line.recurs;
}

}  // namespace

void find_header(Layout& layout, std::span<const Record> top, const RowsRequest& request) {
  const Index named = request.options.header == false ? 0 : line_of_names(layout, top, request);
  std::vector<std::string>& names = layout.names;
  for (; !top.empty(); top = top.subspan(1)) {
    const TopLine line(layout, top);
    const Index number = layout.first_line = line.record.line;
    if (line.comment && number != named) continue;
    const bool left_out =
        !names.empty() ? is_units(line) : number < named || (named == 0 && is_title(line, layout));
    if (left_out) {
      request.options.note(fmt::format("{}: line {} is taken for {}, and left out.", layout.origin,
                                       number, names.empty() ? "a title" : "units or more names"));
      continue;
    }
    if (!names.empty() || (named == 0 && !is_header_after_all(line, layout, request))) return;
    names.assign(line.above_row_names ? 1 : 0, "");
    std::ranges::transform(line.record.fields, std::back_inserter(names), bare_name);
    names.resize(std::max(names.size(), std::min(line.record.written, layout.width)));
  }
  throw InputError("{} holds no rows of data", layout.origin);
}

}  // namespace slender::table
