// Splits the lines of a text file into records of fields.
#include <csv.h>

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "data/table/lines.hpp"
#include "data/table/table.hpp"

namespace slender::table {
namespace {

constexpr std::size_t kMaxFields = 1'000'000;
constexpr char kNoQuote = '\n';  // which no single line holds

// Fills a record, and uses its memory again.
class Splitter {
 public:
  Splitter(char delimiter, Record& record) : delimiter_(delimiter), record_(record) {}

  // False, if a quote is left open.
  bool split(const Line& line, char quote) {
    record_.line = line.number;
    record_.fields.clear();
    record_.written = 0;
    std::vector<char>& text = record_.text;
    text.assign(line.text.begin(), line.text.end());
    if (delimiter_ == ' ') std::ranges::replace(text, '\t', ' ');
    if (line.text.find(quote) != std::string::npos) return parse(quote);
    cut_at_delimiters({text.data(), text.size()});
    return true;
  }

 private:
  [[gnu::always_inline]] void add(std::string_view field, bool nothing_written) {
    if (nothing_written && delimiter_ == ' ') return;
    ++record_.written;
    const std::string_view text = trimmed(field);
    if (text.empty() || record_.fields.size() > kMaxFields) return;
    const std::size_t before = std::min(record_.written - 1, kMaxFields);
    if (record_.fields.size() < before) record_.fields.resize(before);
    record_.fields.push_back(text);
  }

  // Most lines have no quotes, and cutting those takes a fraction of a parser's time.
  void cut_at_delimiters(std::string_view text) {
    constexpr std::size_t kStretch = 256;
    std::array<std::size_t, kStretch> ends;
    const char delimiter = delimiter_;
    std::size_t first = 0;
    const auto add_up_to = [&](std::size_t end) {
      add({text.data() + first, end - first}, end == first);
      first = end + 1;
    };
    for (std::size_t from = 0; from < text.size(); from += kStretch) {
      // Every place is written down, and only a delimiter's is kept. So no branch is mispredicted.
      const std::size_t to = std::min(from + kStretch, text.size());
      std::size_t found = 0;
#pragma GCC unroll 4
      for (std::size_t at = from; at < to; ++at) {
        ends[found] = at;
        found += text[at] == delimiter ? 1 : 0;
      }
      for (const std::size_t end : std::span(ends).first(found)) add_up_to(end);
    }
    add_up_to(text.size());
  }

  bool parse(char quote) {
    csv_parser parser{};
    csv_init(&parser, CSV_EMPTY_IS_NULL);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> release(&parser, csv_free);
    csv_set_delim(&parser, delimiter_);
    csv_set_quote(&parser, quote);
    csv_set_blk_size(&parser, record_.text.size() + 1);
    csv_parse(&parser, record_.text.data(), record_.text.size(), add_parsed, nullptr, this);
    // Only a strict parser tells of an open quote, but it would also refuse an inch mark.
    csv_set_opts(&parser, CSV_EMPTY_IS_NULL | CSV_STRICT | CSV_STRICT_FINI);
    return csv_fini(&parser, add_parsed, nullptr, this) == 0;
  }

  // libcsv calls this, with no bytes for a field that is empty and has no quotes. The field goes
  // over text that the parser has passed, which was no shorter.
  static void add_parsed(void* bytes, std::size_t size, void* splitter) {
    auto& self = *static_cast<Splitter*>(splitter);
    char* place = self.record_.text.data() + self.parsed_bytes_;
    std::copy_n(static_cast<const char*>(bytes), size, place);
    self.parsed_bytes_ += size;
    self.add({place, size}, bytes == nullptr);
  }

  char delimiter_;
  Record& record_;
  std::size_t parsed_bytes_ = 0;
};

// Threads split a band's lines, each line by itself. Only a quote that is left open ties a line to
// others, and those are then settled in order.
class RecordReader {
 public:
  RecordReader(const InputFile& file, char delimiter)
      : name_(file.name), delimiter_(delimiter), reader_(file) {
    read_beyond_band();
  }

  bool has_more() const { return has_more_ || fault_; }

  // A fault ends the band, and is thrown by the next call. So the rows above it are judged first,
  // however many a band holds.
  Band next_band(const Cpu& cpu, std::size_t bytes) {
    if (fault_) std::rethrow_exception(fault_);
    read_lines(bytes);
    records_.resize(lines_.size());
    std::vector<std::uint8_t> closed(lines_.size());
    cpu.parallel_for(std::ssize(lines_), 1, [&](Share share) {
      for (Index i = share.begin; i < share.end; ++i)
        closed[i] = Splitter(delimiter_, records_[i]).split(lines_[i], '"') ? 1 : 0;
    });
    std::size_t kept = 0;
    keeping_any_fault([&] {
      for (next_ = 0; next_ < lines_.size();) {
        const std::size_t own = next_++;
        if (closed[own] == 0) records_[own] = with_open_quote(lines_[own]);
        if (!accept(records_[own], lines_[own])) continue;
        if (kept != own) std::swap(records_[kept], records_[own]);
        ++kept;
      }
    });
    return Band(records_).first(kept);
  }

 private:
  void keeping_any_fault(const std::function<void()>& work) {
    try {
      work();
    } catch (const InputError&) {
      fault_ = std::current_exception();
    }
  }

  void read_lines(std::size_t bytes) {
    constexpr std::size_t kMostLines = 2048;
    std::size_t count = 0;
    keeping_any_fault([&] {
      for (std::size_t total = 0; has_more_ && total < bytes && count < kMostLines;) {
        if (count == lines_.size()) lines_.emplace_back();
        total += beyond_band_.text.size();
        std::swap(lines_[count++], beyond_band_);
        read_beyond_band();
      }
    });
    // Spare lines go, or each would keep the memory of the longest that it has held.
    lines_.resize(count);
  }

  void read_beyond_band() {
    has_more_ = false;  // in case it throws
    has_more_ = reader_.read(beyond_band_);
  }

  // False for a blank one.
  bool accept(const Record& record, const Line& line) {
    if (record.fields.size() > kMaxFields)
      throw InputError("{}, line {}: over the limit of {} columns", name_, record.line, kMaxFields);
    if (record.fields.empty()) return false;
    if (!line.text.starts_with('#')) width_above_ = record.written;
    return true;
  }

  // Null at the end of the file.
  const Line* line_ahead() const {
    if (next_ < lines_.size()) return &lines_[next_];
    return has_more_ ? &beyond_band_ : nullptr;
  }

  Line take_line_ahead() {
    if (next_ < lines_.size()) return lines_[next_++];
    Line line = beyond_band_;
    read_beyond_band();
    return line;
  }

  // With a quote that it leaves open taken for a plain character.
  Record split_alone(const Line& line) const {
    Record record;
    if (!Splitter(delimiter_, record).split(line, '"'))
      Splitter(delimiter_, record).split(line, kNoQuote);
    return record;
  }

  bool is_row(const Line& line, std::size_t width) const {
    const Record record = split_alone(line);
    return record.written == width && record.numbers() > 0;
  }

  // A quote is stray if its line is a whole row without it, and so is the next.
  Record with_open_quote(Line line) {
    Record record = split_alone(line);
    if (line_ahead() == nullptr || line.text.starts_with('#')) return record;
    if (record.written >= width_above_ && is_row(*line_ahead(), record.written)) return record;
    // Otherwise its field has line breaks, and runs on to the next quote that is not doubled.
    while (line_ahead() != nullptr && line.text.size() <= kMaxLineBytes) {
      const Line more = take_line_ahead();
      const bool closes = std::ranges::count(more.text, '"') % 2 == 1;
      if (!closes && width_above_ > 1 && is_row(more, width_above_)) break;
      line.text += "\n" + more.text;
      if (!closes) continue;
      if (Splitter(delimiter_, record).split(line, '"')) return record;
      break;
    }
    throw InputError("{}, line {}: a quote is never closed, or would take in the rows below it",
                     name_, line.number);
  }

  std::string name_;
  char delimiter_;
  LineReader reader_;
  std::vector<Line> lines_;  // of the band
  std::vector<Record> records_;
  std::size_t next_ = 0;  // the first line that is not settled
  Line beyond_band_;
  bool has_more_ = false;
  std::size_t width_above_ = 0;
  std::exception_ptr fault_;
};

}  // namespace

Index Record::numbers() const {
  return std::ranges::count_if(fields, [](auto& cell) { return cell_number(cell).has_value(); });
}

bool Record::starts_with_hash() const {
  const std::string_view first = field(0);
  return first.starts_with('#') && first != "#N/A" && !first.ends_with('!') && first != "#NAME?";
}

void for_each_band(const InputFile& file, char delimiter, const Cpu& cpu, std::size_t bytes,
                   const std::function<bool(Band)>& visit) {
  RecordReader reader(file, delimiter);
  while (reader.has_more()) {
    const Band band = reader.next_band(cpu, bytes);
    if (!band.empty() && !visit(band)) return;
  }
}

}  // namespace slender::table
