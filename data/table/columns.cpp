#include "data/table/columns.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "data/bytes.hpp"

namespace slender::table {
namespace {

struct Census {
  Index numbers = 0;
  Index words = 0;
  Index dressed_numbers = 0;  // words such as 1,234.5 or 12%
  Index counting_from[2] = {0, 0};
};

bool is_dressed_number(std::string_view text) {
  if (text.size() > 40) return false;
  std::string bare(text);
  // Bytes above 127 cover currency signs and narrow spaces.
  std::erase_if(bare, [](unsigned char c) {
    return c > 127 ||
           std::string_view(",.' %$()").find(static_cast<char>(c)) != std::string_view::npos;
  });
  return bare.find_first_of("0123456789") != std::string::npos && number_in(bare).has_value();
}

std::optional<std::size_t> find_column(const Layout& layout, const std::string& wanted) {
  const auto& header = layout.header;
  for (const bool exact : {true, false}) {
    const auto matches = [&](const std::string& name) {
      return exact ? name == wanted : lower_case(name) == lower_case(wanted);
    };
    if (std::ranges::count_if(header, matches) > 1)
      throw InputError("{} has more than one column named '{}'", layout.path.string(), wanted);
    if (const auto found = std::ranges::find_if(header, matches); found != header.end())
      return found - header.begin();
  }
  return {};
}

std::size_t require_column(const Layout& layout, const std::string& wanted, bool by_number_too) {
  if (const auto named = find_column(layout, wanted)) return *named;
  const double number =
      wanted == "last" ? static_cast<double>(layout.width) : number_in(wanted).value_or(0);
  if (by_number_too && number >= 1 && number <= static_cast<double>(layout.width) &&
      number == std::floor(number))
    return static_cast<std::size_t>(number) - 1;
  throw InputError("{} has no column '{}'; it has {}", layout.path.string(), wanted,
                   layout.header.empty() ? fmt::format("no header, and {} columns", layout.width)
                                         : listed(layout.header));
}

std::optional<std::size_t> choose_label(const Layout& layout, const RowsRequest& request) {
  const std::string& asked = request.options.label;
  if (!asked.empty()) {
    // New samples need not have the column that the training table had.
    const bool optional = request.use == Use::applying;
    if (optional && !layout.header.empty() && request.columns_by_name)
      return find_column(layout, asked);
    if (optional && request.sample &&
        layout.width == static_cast<std::size_t>(request.sample->count()))
      return {};
    return require_column(layout, asked, true);
  }
  std::vector<std::size_t> found;
  for (const char* name : {"label", "class", "target"}) {
    if (const auto column = find_column(layout, name)) found.push_back(*column);
  }
  if (found.size() > 1)
    throw InputError("{}: columns {} and {} could both be the label; choose one with --label",
                     layout.path.string(), layout.describe_column(found[0]),
                     layout.describe_column(found[1]));
  if (!found.empty()) return found.front();
  // Beside an x, a y that is only measured is a coordinate.
  const auto y = request.use == Use::measuring && find_column(layout, "x")
                     ? std::nullopt
                     : find_column(layout, "y");
  if (!y && request.use == Use::training) {
    throw InputError(
        "{} has no column named label, class, target or y; choose one with --label, by name, by "
        "number from 1, or as 'last'",
        layout.path.string());
  }
  return y;
}

// Empty for a feature. A column with too few words to be text counts as one, and its words are
// refused.
std::string_view why_left_out(const Layout& layout, std::size_t column, const Census& census,
                              Index rows) {
  const std::string name = layout.header.empty() ? "" : lower_case(layout.header[column]);
  if (census.numbers + census.words == 0) return "is empty";
  if (census.words - census.dressed_numbers > census.numbers + census.dressed_numbers)
    return "is text";
  const bool counts_rows = std::max(census.counting_from[0], census.counting_from[1]) == rows;
  const bool unnamed = !layout.header.empty() && column == 0 && name.empty();
  if (unnamed || name.starts_with("unnamed: ") || name == "index" || name == "id" || name == "#")
    return "is an index";
  return counts_rows && rows >= 8 && layout.width > 2 && column == 0 ? "counts the rows" : "";
}

}  // namespace

Columns::Columns(const Layout& layout, const RowsRequest& request)
    : label(choose_label(layout, request)) {
  std::vector<Census> census(layout.width);
  Record last{};
  layout.for_each_row([&](const Record& record) {
    for (std::size_t column = 0; column < record.fields.size(); ++column) {
      const std::string& text = record.fields[column];
      Census& of = census[column];
      if (const auto value = cell_number(text, layout.decimal)) {
        ++of.numbers;
        for (const int start : {0, 1})
          of.counting_from[start] += *value == static_cast<double>(rows + start) ? 1 : 0;
      } else if (!is_missing(text)) {
        ++of.words;
        of.dressed_numbers += is_dressed_number(text) ? 1 : 0;
      }
    }
    ++rows;
    last = record;
  });
  for (const std::string& text : last.fields) {
    if (std::set<std::string>{"total", "totals", "sum", "mean", "average"}.contains(
            lower_case(text)) &&
        std::ranges::none_of(layout.sample, [&](const Record& other) {
          return other.line != last.line && std::ranges::count(other.fields, text) > 0;
        })) {
      throw InputError("{}, line {}: '{}' marks a summary, not a sample; delete that line",
                       layout.path.string(), last.line, text);
    }
  }

  for (const std::string& wanted : request.options.columns)
    features.push_back(require_column(layout, wanted, !request.columns_by_name));
  if (label && std::ranges::count(features, *label) > 0) {
    if (request.use == Use::training)
      throw InputError("--columns: column {} is the label", layout.describe_column(*label));
    label.reset();
  }
  if (!features.empty()) return;
  for (std::size_t column = 0; column < layout.width; ++column) {
    const std::string_view reason =
        column == label ? "holds labels" : why_left_out(layout, column, census[column], rows);
    if (reason.empty()) {
      features.push_back(column);
    } else if (column != label || request.use == Use::measuring) {
      request.options.note(
          fmt::format("{}: column {} {}, and is left out; --columns chooses others.",
                      layout.path.string(), layout.describe_column(column), reason));
    }
  }
  if (features.empty())
    throw InputError("{} has no column of numbers to use", layout.path.string());
}

}  // namespace slender::table
