// The delimiter is the one under which most of the first records agree on their number of fields.
#include <algorithm>
#include <cmath>

#include "data/table/table.hpp"

namespace slender::table {
namespace {

// The first records under one delimiter.
struct Trial {
  Trial(const InputFile& file, char separator) : delimiter(separator) {
    constexpr std::size_t kRecords = 400;
    constexpr std::size_t kFields = 2'000'000;
    std::size_t fields = 0;
    try {
      for_each_record(file, delimiter, [&](Record& record) {
        fields += record.fields.size();
        records.push_back(std::move(record));
        return records.size() < (fields < kFields ? kRecords : 4);
      });
    } catch (const InputError&) {
      failure = std::current_exception();  // under a wrong delimiter, sound quotes can look open
    }
    std::map<std::size_t, Agreement> by_fields;
    for (const Record& record : records) {
      const Index numbers = record.numbers();
      if (record.starts_with_hash() && (numbers == 0 || record.field(0) == "#")) continue;
      ++voters;
      Agreement& same = by_fields[record.written];
      same = {same.records + 1, same.numbers + numbers, std::max(same.width, record.fields.size())};
      if (same.merit() > best.merit()) best = same;
    }
  }

  bool convinces() const { return best.width > 1 && 2 * best.records >= voters; }
  // Spaces come last, since they stand inside the fields of any table.
  auto merit() const {
    const bool has_numbers = best.numbers > 0;
    return std::tuple(convinces() && has_numbers, convinces(), has_numbers, delimiter != ' ',
                      best.records, best.numbers);
  }

  struct Agreement {
    // Titles have no numbers.
    std::tuple<bool, Index, Index> merit() const { return {numbers > 0, records, numbers}; }

    Index records = 0;
    Index numbers = 0;
    std::size_t width = 0;
  };
  char delimiter;
  std::vector<Record> records;
  Index voters = 0;
  Agreement best;
  std::exception_ptr failure;
};

Trial best_trial(const InputFile& file) {
  Trial best(file, ' ');
  std::exception_ptr any_failure = best.failure;
  // Commas come late, and so lose a tie, since they may be decimal marks.
  for (const char delimiter : {'\t', ';', '|', ','}) {
    Trial trial(file, delimiter);
    if (trial.failure) any_failure = trial.failure;
    if (trial.merit() > best.merit()) best = std::move(trial);
  }
  if (best.failure) std::rethrow_exception(best.failure);
  if (!best.convinces() && any_failure) std::rethrow_exception(any_failure);
  if (best.voters == 0) throw InputError("{} holds no rows", file.name);
  return best;
}

// The later half is data under any reading. The rest counts only if that half is all gaps.
bool is_mostly_numbers(std::span<const Record> top, std::size_t column, std::size_t width) {
  Index numbers = 0;
  Index filled = 0;
  for (std::size_t end = top.size(); end > (filled > 0 ? top.size() / 2 : 0); --end) {
    const Record& record = top[end - 1];
    if ((record.starts_with_hash() && record.written != width) || is_gap(record.field(column)))
      continue;
    numbers += cell_number(record.field(column)) ? 1 : 0;
    ++filled;
  }
  return numbers > 0 && 2 * numbers >= filled;
}

// A number becomes its shortest text, as it would in a file, and so meets the same rules.
Record record_of(const Frame& frame, Index row) {
  Record record{row + 1, {}, frame.columns.size()};
  for (const Frame::Column& column : frame.columns) {
    const auto* numbers = std::get_if<Frame::Numbers>(&column);
    record.fields.push_back(numbers == nullptr
                                ? std::string(trimmed(std::get<Frame::Texts>(column)[row]))
                                : fmt::format("{}", (*numbers)[row]));
    if (numbers != nullptr && std::isnan((*numbers)[row])) record.fields.back().clear();
  }
  return record;
}

}  // namespace

Layout::Layout(const InputFile& input, const RowsRequest& request)
    : origin(input.name), file(input) {
  const Trial trial = best_trial(input);
  delimiter = trial.delimiter;
  width = trial.best.width;
  for (std::size_t column = 0; column < width; ++column)
    numeric.push_back(is_mostly_numbers(trial.records, column, width));
  find_header(*this, trial.records, request);
  if (!names.empty() && names.size() < width)
    throw InputError(
        "{}: the header names {} columns, but line {} has {}; is a name missing, or are decimal "
        "commas mixed with commas between fields?",
        origin, names.size(), first_line, width);
  width = std::max(width, names.size());
}

Layout::Layout(const Frame& in_memory)
    : origin(in_memory.origin), frame(&in_memory), width(in_memory.columns.size()) {
  for (const std::string& name : in_memory.names) names.push_back(bare_name(trimmed(name)));
}

Index Layout::for_each_row(const std::function<void(Record)>& visit) const {
  for (Index row = 0; frame != nullptr && row < frame->rows; ++row) {
    if (frame->before_each_row) frame->before_each_row();
    visit(record_of(*frame, row));
  }
  if (!file) return 0;
  Index commented_rows = 0;
  for_each_record(*file, delimiter, [&](Record& record) {
    if (is_comment(record)) {
      const bool like_data = record.fields.size() == width && 2 * record.numbers() >= Index(width);
      commented_rows += like_data && record.fields.back() != name_of(width - 1) ? 1 : 0;
      return true;
    }
    if (record.line < first_line) return true;
    const std::size_t fields = record.fields.size();
    if (fields > width && delimiter == '\t') std::erase(record.fields, "");  // tabs that align
    if (fields > width && record.fields.size() != width)
      throw InputError("{}, line {}: {} fields, where the table has {} columns", origin,
                       record.line, fields, width);
    if (record.fields == names && record.numbers() == 0)
      throw InputError("{}, line {}: the header comes again; delete it", origin, record.line);
    visit(std::move(record));
    return true;
  });
  return commented_rows;
}

// Among words, such as a vocabulary, a line that starts with # may also be a row like any other.
bool Layout::is_comment(const Record& record) const {
  if (record.field(0).starts_with("sep=")) return true;  // Excel's
  if (!record.starts_with_hash()) return false;
  const bool as_wide = record.written >= numeric.size() && record.fields.size() <= width;
  return numeric[0] || !as_wide || record.numbers() == 0 || record.field(0).starts_with("# ");
}

std::string Layout::describe(std::size_t column) const {
  if (name_of(column).empty()) return std::to_string(column + 1);
  return fmt::format("{} ({})", column + 1, excerpt(name_of(column)));
}

}  // namespace slender::table
