// A table is read in four steps, whose rules docs/inputs.md lists:
//
//   Layout    where the cells are: the delimiter, the header and the first row
//   Choices   the columns that the user, or a trained network, asks for
//   Table     what each column holds
//   Plan      each column's role
#pragma once

#include <set>
#include <unordered_map>

#include "data/files/text.hpp"
#include "data/table/frame.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender::table {

struct Record {
  std::string_view field(std::size_t column) const {
    return column < fields.size() ? fields[column] : std::string_view();
  }
  Index numbers() const;
  // Other than as a spreadsheet's #N/A or #DIV/0! does.
  bool starts_with_hash() const;

  Index line = 0;                          // where it starts, from 1
  std::vector<std::string_view> fields{};  // trimmed, and without empty ones at the end
  std::size_t written = 0;                 // how many there were, with those
  std::vector<char> text{};                // what the fields point into, if they are a file's
};

// Records come a band at a time, which threads can share. The next band overwrites them.
using Band = std::span<Record>;

// Calls visit until it returns false. A band takes lines until it has `bytes`. Blank records are
// passed over. A space as the delimiter stands for any run of spaces and tabs.
void for_each_band(const InputFile& file, char delimiter, const Cpu& cpu, std::size_t bytes,
                   const std::function<bool(Band)>& visit);

using ColumnNumbers = std::vector<std::size_t>;

struct Layout {
  Layout(const InputFile& input, const RowsRequest& request);
  explicit Layout(const Frame& in_memory);

  // Calls visit on the records of data. Those of a frame have only the wanted fields. Returns how
  // many of the comments looked like data.
  Index for_each_band_of_rows(const Cpu& cpu, const ColumnNumbers& wanted,
                              const std::function<void(Band)>& visit) const;
  bool is_comment(const Record& record) const;
  // Empty if it has none.
  std::string name_of(std::size_t column) const { return names.empty() ? "" : names[column]; }
  // "3", or "3 (width)".
  std::string describe(std::size_t column) const;

  std::string origin;
  std::optional<InputFile> file;
  const Frame* frame = nullptr;  // in place of the file
  char delimiter = ',';
  std::size_t width = 0;
  std::vector<bool> numeric;       // for each column, whether its first rows are mostly numbers
  std::vector<std::string> names;  // empty if there is no header
  Index first_line = 1;            // of data
  Index expected_rows = 0;         // a guess, from the file's size
};

// Sets the names and the first line. Refuses a line that could be either names or data.
void find_header(Layout& layout, std::span<const Record> top, const RowsRequest& request);

struct Choices {
  Choices(const Layout& layout, const RowsRequest& request);

  std::optional<std::size_t> label;
  std::optional<std::size_t> group;
  std::vector<std::size_t> features;  // empty, to leave them to the plan
  std::set<std::size_t> categorical;
  std::set<std::size_t> dropped;
};

// A text for each row, of which each different one is kept once.
struct CodedTexts {
  void add(std::string_view text);
  const std::string& operator[](Index row) const { return distinct[codes[row]]; }

  std::vector<std::string> distinct;
  std::vector<std::int32_t> codes;
  std::unordered_map<std::string, std::int32_t> code_of;
};

constexpr double kLargestValue = 1e30;

struct Column {
  // The first spelling of each category_key.
  std::map<std::string, std::string> categories() const;
  bool holds_dates() const { return !date_format.empty(); }

  std::span<double> values;  // a date in seconds since 1970; NaN for a gap or a word
  CodedTexts texts;          // only if it has words, or is the label, the group or categorical
  Index filled = 0;          // cells that are no gaps
  Index usable = 0;          // values that are numbers of at most kLargestValue
  bool whole = true;         // whether all its numbers are
  bool has_words = false;    // cells that are neither numbers nor gaps
  bool is_text = false;      // if not, its words are slips
  char decimal = '.';
  std::string date_format;
  std::string doubt;  // if its values can be read in two ways
  Storage storage;
};

struct Table {
  // Refuses a table that ends in totals or means, which would change the other rows' results.
  Table(const Layout& found, const Choices& choices, const RowsRequest& request);
  int count() const { return static_cast<int>(rows.size()); }

  struct Row {
    Index line;
    std::size_t fields;
  };
  const Layout& layout;
  std::vector<Row> rows;
  std::vector<Column> columns;
  std::shared_ptr<double> values;  // of all the columns
  char decimal = '\0';             // the mark, if new samples might be misread without it
};

struct Plan {
  // Tells the user, too.
  Plan(const Table& table, const Choices& choices, const RowsRequest& request);

  std::vector<PlannedColumn> columns;
  std::vector<std::size_t> features;
};

// In seconds or milliseconds, from 2001 to 2033.
bool are_unix_times(std::span<const double> values);

// What the text in a cell stands for.

// Without the spaces around it.
std::string_view trimmed_slowly(std::string_view text);
// The same, and next to free for the usual cell, which has no such spaces.
inline std::string_view trimmed(std::string_view text) {
  const auto is_visible_ascii = [](unsigned char c) { return c > ' ' && c < 128; };
  const bool bare =
      text.empty() || (is_visible_ascii(text.front()) && is_visible_ascii(text.back()));
  return bare ? text : trimmed_slowly(text);
}
// With this decimal mark, and the other one between thousands. True and false are 1 and 0.
std::optional<double> cell_number(std::string_view text, char decimal);
// With either mark.
std::optional<double> cell_number(std::string_view text);
// As 1,234,567.8 has them, and 0,234 and 1,23 and 1234,567 do not.
bool has_groups_of_three(std::string_view number, char decimal);
// Of such a number: 1.460,37 gives 1460.37.
std::string with_plain_marks(std::string number, char decimal);
// The seconds since 1970. The date has this format of strptime's, and a time may follow it.
std::optional<double> cell_date(const std::string& text, std::string_view format);
// Among numbers, more stands for a gap than among texts: none, - and the like.
bool is_gap(std::string_view text);
// Male, male and male. are one category, as are 7 and 7.0. The genotypes AA and Aa are two.
std::string category_key(std::string_view text);
// A column's name, without the # of a comment or single quotes around it.
std::string bare_name(std::string_view name);

}  // namespace slender::table
