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
      // A band of one line holds one record.
      for_each_band(file, delimiter, Cpu(1), 1, [&](Band band) {
        fields += band.front().fields.size();
        records.push_back(std::move(band.front()));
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

// On the high side, unless the file is compressed. A cell takes at least its delimiter's byte.
Index guess_rows(const InputFile& file, std::span<const Record> top, std::size_t width) {
  constexpr double kMargin = 1.1;
  double top_bytes = 0;
  for (const Record& record : top) top_bytes += std::max(record.text.size() + 1, width);
  return static_cast<Index>(kMargin * top.size() * file_size(file.path) / top_bytes);
}

// A number becomes its shortest text, as it would in a file, and so meets the same rules.
void fill_record(const Frame& frame, Index row, const ColumnNumbers& wanted, Record& record) {
  constexpr std::size_t kLongestNumber = 32;
  record.line = row + 1;
  record.written = frame.columns.size();
  record.fields.resize(wanted.empty() ? 0 : wanted.back() + 1);
  record.text.resize(wanted.size() * kLongestNumber);
  char* free = record.text.data();
  for (const std::size_t at : wanted) {
    if (const auto* texts = std::get_if<Frame::Texts>(&frame.columns[at])) {
      record.fields[at] = trimmed((*texts)[row]);
      continue;
    }
    const double value = std::get<Frame::Numbers>(frame.columns[at])[row];
    const char* first = free;
    if (!std::isnan(value)) free = fmt::format_to(free, "{}", value);
    record.fields[at] = {first, free};
  }
}

void for_each_band(const Frame& frame, const Cpu& cpu, const ColumnNumbers& wanted,
                   const std::function<void(Band)>& visit) {
  constexpr Index kCellsForAThread = 16 << 10;
  std::vector<Record> band(cpu.threads() * ceil_div(kCellsForAThread, std::ssize(frame.columns)));
  for (Index top = 0; top < frame.rows; top += std::ssize(band)) {
    if (frame.before_each_band) frame.before_each_band();
    const Index count = std::min<Index>(std::ssize(band), frame.rows - top);
    cpu.parallel_for(count, 1, [&](Share share) {
      for (Index i = share.begin; i < share.end; ++i) fill_record(frame, top + i, wanted, band[i]);
    });
    visit(Band(band).first(count));
  }
}

// Refuses a record that does not fit the table.
void fit_row(const Layout& layout, Record& record) {
  const std::size_t fields = record.fields.size();
  const bool too_many = fields > layout.width;
  if (too_many && layout.delimiter == '\t') std::erase(record.fields, "");  // tabs that align
  if (too_many && record.fields.size() != layout.width)
    throw InputError("{}, line {}: {} fields, where the table has {} columns", layout.origin,
                     record.line, fields, layout.width);
  if (std::ranges::equal(record.fields, layout.names) && record.numbers() == 0)
    throw InputError("{}, line {}: the header comes again; delete it", layout.origin, record.line);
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
  expected_rows = guess_rows(input, trial.records, width);
}

Layout::Layout(const Frame& in_memory)
    : origin(in_memory.origin),
      frame(&in_memory),
      width(in_memory.columns.size()),
      expected_rows(in_memory.rows) {
  for (const std::string& name : in_memory.names) names.push_back(bare_name(trimmed(name)));
}

Index Layout::for_each_band_of_rows(const Cpu& cpu, const ColumnNumbers& wanted,
                                    const std::function<void(Band)>& visit) const {
  if (!file) {
    for_each_band(*frame, cpu, wanted, visit);
    return 0;
  }
  constexpr std::size_t kBytesForAThread = 96 << 10;  // with its fields and values, it fills no L2
  Index commented_rows = 0;
  for_each_band(*file, delimiter, cpu, kBytesForAThread * cpu.threads(), [&](Band band) {
    std::size_t kept = 0;
    for (Record& record : band) {
      if (is_comment(record)) {
        const bool like_data =
            record.fields.size() == width && 2 * record.numbers() >= Index(width);
        commented_rows += like_data && record.fields.back() != name_of(width - 1) ? 1 : 0;
      } else if (record.line >= first_line) {
        fit_row(*this, record);
        if (&band[kept] != &record) std::swap(band[kept], record);
        ++kept;
      }
    }
    visit(band.first(kept));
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
