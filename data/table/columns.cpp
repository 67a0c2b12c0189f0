// Loads a table. One pass reads each column with a decimal point, and finds whether that was right.
// A second pass is only for the columns where it was not, or whose texts turn out to be needed.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/table/table.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender::table {
namespace {

// How many of a column's cells are numbers with either decimal mark.
struct MarkVotes {
  // Returns the number with a decimal point, or NaN.
  double add(std::string_view text) {
    // The usual cell has one reading, or the same twice: its point marks no thousands.
    const bool may_have_thousands = text.size() > 4 && text[text.size() - 4] == '.';
    const auto plain = may_have_thousands ? std::nullopt : number_in(text);
    if (plain && !std::isnan(*plain)) {
      const bool has_point = std::ranges::count(text, '.') > 0;
      ++filled;
      ++point;
      comma += has_point ? 0 : 1;
      has_hundreds = has_hundreds || (!has_point && std::abs(*plain) >= 10);
      return *plain;
    }
    const auto by_point = cell_number(text, '.');
    if (by_point ? std::isnan(*by_point) : is_gap(text)) return NAN;
    const auto by_comma = cell_number(text, ',');
    ++filled;
    point += by_point ? 1 : 0;
    comma += by_comma ? 1 : 0;
    if (by_point && by_comma && by_point != by_comma) two_readings = text;
    if (by_point == by_comma && std::abs(by_point.value_or(0)) >= 10) has_hundreds = true;
    if (by_point && text.find(',') != std::string_view::npos) has_thousands = true;
    return by_point.value_or(NAN);
  }
  char winner() const { return point > comma ? '.' : ','; }

  Index filled = 0;
  Index point = 0;
  Index comma = 0;
  std::string two_readings;    // such as 1.927
  bool has_hundreds = false;   // such as 426, beside which that may well be 1927
  bool has_thousands = false;  // if the point wins
};

// The mark that fits more of the column. If both fit, it is that of the other columns, or else that
// of the training table, or else the usual one for the delimiter. Nothing, if none of those tells.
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

// Raises the counts of decimals and digits to this number's.
void count_digits(std::string_view number, char decimal, Storage& storage) {
  const std::string_view mantissa = number.substr(0, number.find_first_of("eE"));
  const auto digits_from = [&](std::size_t first) {
    return static_cast<int>(std::ranges::count_if(mantissa.substr(std::min(first, mantissa.size())),
                                                  [](char c) { return c >= '0' && c <= '9'; }));
  };
  const std::string_view power = number.substr(std::min(mantissa.size() + 1, number.size()));
  const auto exponent = static_cast<int>(std::clamp(number_in(power).value_or(0), -400.0, 400.0));
  storage.digits = std::max(storage.digits, digits_from(mantissa.find_first_of("123456789")));
  storage.decimals = std::max(storage.decimals, digits_from(mantissa.find(decimal)) - exponent);
}

// Takes the format that fits most of the column's texts, if one fits over half of them.
void read_dates(Column& column, const Schema* trained) {
  constexpr std::string_view kFormats[] = {
      "%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y",  "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y",
      "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d"};
  const std::vector<std::string>& texts = column.texts.distinct;
  const auto was_trained_on = [&](std::string_view format) {
    const auto has_it = [&](const auto& entry) { return entry.second.date_format == format; };
    return trained != nullptr && std::ranges::any_of(trained->encodings, has_it);
  };
  std::vector<std::optional<double>> best;
  std::pair<Index, bool> best_merit{(std::ssize(texts) - std::ranges::count_if(texts, is_gap)) / 2,
                                    true};
  for (const std::string_view format : kFormats) {
    std::vector<std::optional<double>> dates;
    dates.reserve(texts.size());
    for (const std::string& text : texts) dates.push_back(cell_date(text, format));
    const std::pair<Index, bool> merit(
        std::ssize(dates) - std::ranges::count(dates, std::optional<double>()),
        was_trained_on(format));
    if (merit == best_merit && !best.empty() && dates != best) {
      const std::string& text = texts[std::ranges::mismatch(dates, best).in1 - dates.begin()];
      column.doubt = fmt::format("'{}' can be read as two dates; write such dates as 2024-12-31",
                                 excerpt(text));
    }
    if (merit <= best_merit) continue;
    std::tie(best, best_merit, column.date_format) = std::tuple(dates, merit, format);
    column.doubt.clear();
  }
  if (best.empty()) return;
  std::ranges::transform(column.texts.codes, column.values.begin(),
                         [&](int code) { return best[code].value_or(NAN); });
}

// Such as 12% or $5.
bool is_dressed_number(std::string text) {
  // Bytes above 127 cover currency signs and narrow spaces.
  std::erase_if(text, [](unsigned char c) {
    return c > 127 || std::string_view(",.' %$()").find(static_cast<char>(c)) != std::string::npos;
  });
  return text.find_first_of("0123456789") != std::string::npos && number_in(text).has_value();
}

// A few words among measurements are slips. Among whole numbers they may belong: to a short scale,
// as in 0, 1, 2, 3+, or to codes, as in ticket numbers.
bool is_text(const Column& column) {
  constexpr std::size_t kLongestScale = 20;
  std::vector<bool> is_word;
  for (const std::string& text : column.texts.distinct)
    is_word.push_back(!is_gap(text) && !cell_number(text) && !is_dressed_number(text));
  const Index words =
      std::ranges::count_if(column.texts.codes, [&](int at) { return is_word[at]; });
  const bool a_scale = words > 1 && is_word.size() <= kLongestScale;
  const bool codes = 10 * words > column.filled && 2 * std::ssize(is_word) > column.filled;
  return 2 * words > column.filled || (column.whole && words > 1 && (a_scale || codes));
}

void refuse_summary(const Table& table) {
  constexpr std::string_view kWords[] = {"total", "totals",  "grand total", "sum",
                                         "mean",  "average", "median"};
  const Layout& layout = table.layout;
  const bool vocabulary = layout.names.empty() && layout.delimiter == ' ';
  const int last_rows = vocabulary ? 0 : (table.count() < 20 ? 1 : 5);
  int numeric = 0;
  int summed = 0;
  for (const Column& column : table.columns) {
    const std::vector<std::int32_t>& codes = column.texts.codes;
    for (int row = table.count() - last_rows; row < std::ssize(codes); ++row) {
      const std::string& text = column.texts[row];
      const bool a_summary = std::ranges::count(kWords, lower_case(text.substr(0, text.find(':'))));
      if (a_summary && std::ranges::count(codes, codes[row]) == 1)  // or else it is a label
        throw InputError("{}, line {}: '{}' marks a summary, not a sample; delete that line",
                         layout.origin, table.rows[row].line, excerpt(text));
    }
    std::vector<double> terms = column.values;
    std::erase_if(terms, [](double value) { return value == 0 || std::isnan(value); });
    if (column.is_text || terms.empty()) continue;
    ++numeric;
    // A sparse column, or one that doubles at each row, can end in its sum by chance.
    const bool telling = terms.size() > 4 && !std::ranges::is_sorted(terms);
    const double sum_above = std::reduce(terms.begin(), terms.end() - 1);
    summed += telling && std::abs(sum_above / column.values.back() - 1) < 2e-3 ? 1 : 0;
  }
  if (table.count() >= 8 && summed >= 2 && 2 * summed > numeric)
    throw InputError("{}, line {}: this summary adds up the rows above it; delete that line",
                     layout.origin, table.rows.back().line);
}

}  // namespace

void CodedTexts::add(std::string_view text) {
  const auto [entry, is_new] = code_of.try_emplace(std::string(text), distinct.size());
  if (is_new) distinct.emplace_back(text);
  codes.push_back(entry->second);
}

std::map<std::string, std::string> Column::categories() const {
  std::map<std::string, std::string> spellings;
  for (const std::string& text : texts.distinct) {
    if (!is_gap_among_texts(text)) spellings.try_emplace(category_key(text), text);
    if (spellings.size() > Encoding::kMaxCategories) break;
  }
  return spellings;
}

Table::Table(const Layout& found, const Choices& choices, const RowsRequest& request)
    : layout(found), columns(found.width), decimal(request.options.decimal) {
  const Index most_rows = std::min<Index>(kMaxDataBytes / sizeof(double) / layout.width, INT32_MAX);
  std::vector<MarkVotes> votes(layout.width);
  std::vector<bool> keeps_texts;
  for (std::size_t at = 0; at < layout.width; ++at) {
    const bool by_dtype = layout.frame != nullptr && layout.frame->categorical.contains(at);
    keeps_texts.push_back(by_dtype || at == choices.label || at == choices.group ||
                          choices.categorical.contains(at));
  }
  const auto store = [&](std::size_t at, std::string_view text, double value) {
    Column& column = columns[at];
    column.values.push_back(value);
    if (keeps_texts[at]) column.texts.add(text);
    if (std::isnan(value)) return;
    column.whole = column.whole && value == std::floor(value);
    if (request.use == Use::measuring) count_digits(text, column.decimal, column.storage);
  };
  // Threads share out the columns of a band of rows, which is small enough for their caches.
  constexpr std::size_t kBandCells = 8'192;
  const Cpu cpu(request.options.threads);
  std::vector<Record> band;
  const auto store_band = [&] {
    cpu.parallel_for(std::ssize(columns), 1, [&](Share share) {
      for (Index at = share.begin; at < share.end; ++at) {
        for (const Record& record : band)
          store(at, record.field(at), votes[at].add(record.field(at)));
      }
    });
    band.clear();
  };
  const Index commented_rows = layout.for_each_row([&](Record record) {
    if (count() == most_rows)
      throw InputError("{} is over the limit of {} GiB, at 8 bytes for each cell", layout.origin,
                       kMaxDataBytes >> 30);
    rows.push_back({record.line, record.written});
    band.push_back(std::move(record));
    if (band.size() * layout.width >= kBandCells) store_band();
  });
  store_band();
  if (commented_rows > 0)
    request.options.note(fmt::format("{}: {} rows start with '# ', and are left out as comments.",
                                     layout.origin, commented_rows));

  std::set<char> marks;
  for (const MarkVotes& own : votes) {
    const bool tells = own.point != own.comma && 2 * std::max(own.point, own.comma) > own.filled;
    if (tells) marks.insert(own.winner());
  }
  std::vector<std::size_t> to_read_again;
  for (std::size_t at = 0; at < layout.width; ++at) {
    const MarkVotes& own = votes[at];
    Column& column = columns[at];
    const std::optional<char> mark = decimal_mark(own, marks, layout, request);
    const Index numbers = mark == ',' ? own.comma : own.point;
    const bool lacks_texts = numbers < own.filled && !keeps_texts[at];
    if (mark == ',' || lacks_texts) {
      column = {};
      keeps_texts[at] = keeps_texts[at] || lacks_texts;
      to_read_again.push_back(at);
    }
    if (!mark)
      column.doubt = fmt::format(
          "'{}' may have decimals or thousands; give `decimal point` or `decimal comma`",
          own.two_readings);
    column.decimal = mark.value_or('.');
    column.filled = own.filled;
    if (numbers == own.filled && (column.decimal == ',' || own.has_thousands))
      decimal = column.decimal;
  }

  if (!to_read_again.empty()) {
    layout.for_each_row([&](const Record& record) {
      for (const std::size_t at : to_read_again)
        store(at, record.field(at),
              cell_number(record.field(at), columns[at].decimal).value_or(NAN));
    });
    if (columns[to_read_again.front()].values.size() != rows.size())
      throw InputError("{} changed while it was read", layout.origin);
  }
  for (Column& column : columns) {
    if (column.texts.codes.empty()) continue;
    read_dates(column, request.schema);
    column.is_text = column.holds_dates() || is_text(column);
  }
  if (request.use != Use::applying) refuse_summary(*this);
}

}  // namespace slender::table
