#include "data/table/opening.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "data/bytes.hpp"
#include "data/table/cells.hpp"

namespace slender::table {
namespace {

class Opening {
 public:
  Opening(const std::vector<Record>& records, std::size_t width, char decimal, std::string name,
          const ReadOptions& options)
      : records_(records),
        decimal_(decimal),
        name_(std::move(name)),
        options_(options),
        numeric_(width) {
    // The later half is data under any reading.
    const auto later = std::span(records_).subspan(records_.size() / 2);
    for (std::size_t column = 0; column < numeric_.size(); ++column) {
      const auto numbers = std::ranges::count_if(
          later, [&](const Record& record) { return is_number(record.field(column)); });
      const auto gaps = std::ranges::count_if(
          later, [&](const Record& record) { return is_missing(record.field(column)); });
      numeric_[column] = numbers > 0 && 2 * numbers >= std::ssize(later) - gaps;
    }
  }

  std::size_t find_data(std::vector<std::string>& header) const {
    for (std::size_t i = 0; i < records_.size(); ++i) {
      Record record = records_[i];
      if (record.field(0).starts_with("sep=")) continue;
      // numpy.savetxt writes its header as a comment.
      if (is_comment(record) ||
          (record.field(0) == "#" && record.fields.size() != numeric_.size())) {
        record.fields[0].erase(0, record.fields[0].find_first_not_of("# "));
        if (record.fields[0].empty()) record.fields.erase(record.fields.begin());
        if (record.fields.size() == numeric_.size() && options_.header != false)
          header = record.fields;
      } else if (is_title(i)) {
        options_.note(
            fmt::format("{}: line {} is taken for a title, and left out.", name_, record.line));
      } else if (header.empty() ? is_header(i)
                                : numbers_in(record) == 0 && is_second_header(record, header)) {
        // R leaves out the name of its column of row names.
        if (record.fields.size() + 1 == numeric_.size() && !record.fields[0].empty() &&
            has_row_names(i + 1))
          record.fields.insert(record.fields.begin(), "");
        if (header.empty()) header = record.fields;
      } else {
        return i;
      }
    }
    throw InputError("{} holds no rows of numbers", name_);
  }

 private:
  bool is_number(std::string_view text) const { return cell_number(text, decimal_).has_value(); }

  std::size_t numbers_in(const Record& record) const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < numeric_.size(); ++column)
      count += numeric_[column] && is_number(record.field(column)) ? 1 : 0;
    return count;
  }

  bool has_words(const Record& record) const {
    for (std::size_t column = 0; column < numeric_.size(); ++column) {
      if (numeric_[column] && !is_number(record.field(column)) && !is_missing(record.field(column)))
        return true;
    }
    return false;
  }

  bool has_row_names(std::size_t first) const {
    std::set<std::string_view> names;
    for (const Record& record : std::span(records_).subspan(first)) names.insert(record.field(0));
    return names.size() == records_.size() - first &&
           (!numeric_[0] || (first < records_.size() && records_[first].field(0) == "1"));
  }

  // Words that do not fill the table's width, or anything at all above a line of names.
  bool is_title(std::size_t i) const {
    const Record& record = records_[i];
    const auto filled = static_cast<std::size_t>(std::ranges::count_if(
        record.fields, [](const std::string& text) { return !text.empty(); }));
    const auto is_names = [&](const Record& other) {
      return other.fields.size() == numeric_.size() && numbers_in(other) == 0 && has_words(other);
    };
    const bool above_names =
        i + 1 < records_.size() &&
        std::ranges::any_of(std::span(records_).subspan(i + 1).first(
                                std::min<std::size_t>(8, records_.size() - i - 1)),
                            is_names);
    if (filled != numeric_.size() && above_names && i < 8 && numbers_in(record) <= 1 &&
        !std::ranges::any_of(record.fields, is_label_name))
      return true;
    const bool names_but_one =
        filled + 1 == numeric_.size() && (record.fields[0].empty() || has_row_names(i + 1));
    return numbers_in(record) == 0 && has_words(record) + (filled == 1) > 0 && !names_but_one &&
           (filled < numeric_.size() / 2 + 1 || record.fields.size() > numeric_.size()) &&
           !std::ranges::any_of(record.fields, is_label_name);
  }

  // Such as a line of units. Of the two, the one that names a label is kept, or else the first.
  bool is_second_header(const Record& record, std::vector<std::string>& header) const {
    if (!has_words(record) || record.line > 10) return false;
    options_.note(fmt::format("{}: it has more than one line of names; line {} is not data.", name_,
                              record.line));
    if (std::ranges::any_of(record.fields, is_label_name) || numeric_.size() == 1) header.clear();
    return true;
  }

  // How many cells of the numeric columns count up in equal whole steps, and whether as 0, 1, 2,
  // ...
  std::pair<std::size_t, bool> counting_run(const Record& record) const {
    std::vector<double> values;
    for (std::size_t column = 0; column < numeric_.size(); ++column) {
      const std::string_view text = record.field(column);
      if (text.empty() || !is_number(text)) continue;
      if (text.find_first_not_of("0123456789") != std::string_view::npos) return {0, false};
      values.push_back(*cell_number(text, decimal_));
    }
    for (std::size_t i = 1; i < values.size(); ++i) {
      if (values[i] <= values[i - 1] || values[i] - values[i - 1] != values[1] - values[0])
        return {0, false};
    }
    return {values.size(), values.size() > 1 && values[0] == 0 && values[1] == 1};
  }

  bool is_header(std::size_t i) const {
    const Record& record = records_[i];
    if (options_.header) return *options_.header;
    const auto names_label = [&](const std::string& text) {
      return text == options_.label || (is_label_name(text) && text.size() > 1);
    };
    if (has_words(record) && numbers_in(record) == 0) return true;
    if (std::ranges::any_of(record.fields, [&](const std::string& text) {
          return !text.empty() && !is_number(text) && names_label(text);
        }))
      return true;

    // pandas names columns 0, 1, 2, ... by default, and others name them by year or wavelength.
    const auto [run, from_zero] = counting_run(record);
    if (from_zero && (run >= 5 || record.field(0).empty())) {
      options_.note(
          fmt::format("{}: line {} counts from 0, and is taken for a header; --header no keeps it.",
                      name_, record.line));
      return true;
    }
    const bool fractions_below =
        i + 1 < records_.size() &&
        std::ranges::any_of(records_[i + 1].fields, [&](const std::string& text) {
          return is_number(text) && text.find(decimal_) != std::string::npos;
        });
    if (has_words(record) || from_zero || (run >= 3 && fractions_below)) {
      throw InputError(
          "{}, line {}: this may be a header or a row of data; pass --header yes or --header no",
          name_, record.line);
    }
    return false;
  }

  const std::vector<Record>& records_;
  char decimal_;
  std::string name_;
  const ReadOptions& options_;
  std::vector<bool> numeric_;
};

}  // namespace

std::size_t find_data(const std::vector<Record>& records, std::size_t width, char decimal,
                      const std::string& name, const ReadOptions& options,
                      std::vector<std::string>& header) {
  return Opening(records, width, decimal, name, options).find_data(header);
}

}  // namespace slender::table
