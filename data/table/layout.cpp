#include "data/table/layout.hpp"

#include <algorithm>
#include <exception>
#include <map>

#include "data/bytes.hpp"
#include "data/table/opening.hpp"

namespace slender::table {
namespace {

constexpr std::size_t kSampleRecords = 400;
constexpr std::size_t kSampleFields = 2'000'000;

// A reading of the first records under one delimiter.
struct Reading {
  Reading(const std::filesystem::path& file, char separator) : delimiter(separator) {
    std::size_t fields = 0;
    try {
      for_each_record(file, delimiter, [&](const Record& record) {
        records.push_back(record);
        return (fields += record.fields.size()) < kSampleFields ? records.size() < kSampleRecords
                                                                : records.size() < 4;
      });
    } catch (const InputError&) {
      // Under a wrong delimiter, sound quotes can look unclosed.
      failure = std::current_exception();
    }
    // Only records with numbers vote, since titles and headers have none. Ties go to the wider.
    std::map<std::size_t, int> votes;
    for (const Record& record : records) {
      const auto numbers = std::ranges::count_if(record.fields, [](const std::string& text) {
        return cell_number(text, '.') || cell_number(text, ',');
      });
      if (numbers > 0 && !is_comment(record) && record.field(0) != "#")
        ++votes[record.fields.size()];
    }
    for (const auto& [count, support] : votes) {
      if (support >= agreeing) std::tie(width, agreeing) = std::pair(count, support);
    }
  }

  char delimiter;
  std::vector<Record> records;
  std::size_t width = 0;
  int agreeing = 0;
  std::exception_ptr failure;
};

// A tab or a semicolon on most lines can hardly be anything else, while a comma may be a decimal
// mark.
Reading best_reading(const std::filesystem::path& file) {
  std::optional<Reading> best;
  for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
    Reading reading(file, delimiter);
    const bool convincing =
        reading.width > 1 && 2 * reading.agreeing >= std::ssize(reading.records);
    if (!best || convincing || reading.agreeing > best->agreeing) best = std::move(reading);
    if (convincing) break;
  }
  if (best->failure) std::rethrow_exception(best->failure);
  if (best->agreeing == 0) throw InputError("{} holds no rows of numbers", file.string());
  return *best;
}

char decimal_mark(const Reading& reading, const std::string& name) {
  bool commas = false;
  bool surely_decimal = reading.delimiter == ';';
  std::string example;
  for (const Record& record : reading.records) {
    for (const std::string& text : record.fields) {
      const std::size_t comma = text.find(',');
      if (comma == std::string::npos || record.fields.size() != reading.width ||
          !cell_number(text, ','))
        continue;
      commas = true;
      example = text;
      const std::size_t start = text.find_first_not_of("+-");
      surely_decimal =
          surely_decimal || text.size() - comma != 4 || comma - start > 3 || text[start] == '0';
    }
  }
  if (commas && !surely_decimal) {
    throw InputError(
        "{}: the comma in '{}' may mark decimals or thousands; pass --decimal comma, or save the "
        "file without thousands separators",
        name, example);
  }
  return commas ? ',' : '.';
}

}  // namespace

Layout::Layout(const std::filesystem::path& file, const ReadOptions& options) : path(file) {
  const Reading reading = best_reading(file);
  delimiter = reading.delimiter;
  decimal = options.decimal != '\0' ? options.decimal : decimal_mark(reading, file.string());
  const std::size_t first =
      find_data(reading.records, reading.width, decimal, file.string(), options, header);
  first_line = reading.records[first].line;
  sample.assign(reading.records.begin() + static_cast<Index>(first), reading.records.end());
  std::erase_if(sample, is_comment);
  // A last column that is mostly empty must not go unnoticed.
  width = header.empty() ? reading.width : header.size();
  for (const Record& record : sample)
    width = header.empty() || record.fields.size() == reading.width
                ? std::max(width, record.fields.size())
                : width;
  if (!header.empty() && width > header.size() + (header.size() > 1 ? 1 : 0)) {
    throw InputError(
        "{}: the header names {} columns, but line {} has {}; are decimal commas mixed with commas "
        "between fields?",
        file.string(), header.size(), first_line, width);
  }
  if (!header.empty()) header.resize(width);
}

void Layout::for_each_row(const std::function<void(const Record&)>& visit) const {
  for_each_record(path, delimiter, [&](const Record& record) {
    if (record.line < first_line || is_comment(record) ||
        (delimiter == ' ' && record.field(0) == "#"))
      return true;
    if (record.fields.size() > width)
      throw InputError("{}, line {}: {} fields, where the table has {} columns", path.string(),
                       record.line, record.fields.size(), width);
    visit(record);
    return true;
  });
}

std::string Layout::describe_column(std::size_t column) const {
  return header.empty() || header[column].empty()
             ? std::to_string(column + 1)
             : fmt::format("{} ({})", column + 1, header[column]);
}

}  // namespace slender::table
