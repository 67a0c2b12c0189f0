// Finds what each column holds. One pass reads it with a decimal point, and finds whether that was
// right. A second is only for the columns where it was not, or whose texts turn out to be needed.
#include <algorithm>
#include <atomic>
#include <cmath>

#include "data/table/loader.hpp"

namespace slender::table {
namespace {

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

// Nothing, if it has only zeros and gaps.
std::optional<bool> ends_in_its_sum(std::span<const double> values) {
  Index terms = 0;
  double sum = 0;
  double previous = -INFINITY;
  Index falls = 0;
  for (const double value : values) {
    if (value == 0 || std::isnan(value)) continue;
    ++terms;
    sum += value;
    falls += value < previous ? 1 : 0;
    previous = value;
  }
  if (terms == 0) return {};
  // A sparse column, or one that doubles at each row, can end in its sum by chance.
  const bool telling = terms > 4 && falls > 0;
  const double sum_above = sum - values.back();
  return telling && std::abs(sum_above / values.back() - 1) < 2e-3;
}

void refuse_summary(const Table& table, const Cpu& cpu) {
  constexpr std::string_view kWords[] = {"total", "totals",  "grand total", "sum",
                                         "mean",  "average", "median"};
  const Layout& layout = table.layout;
  const bool vocabulary = layout.names.empty() && layout.delimiter == ' ';
  const int last_rows = vocabulary ? 0 : (table.count() < 20 ? 1 : 5);
  for (const Column& column : table.columns) {
    const std::vector<std::int32_t>& codes = column.texts.codes;
    for (int row = table.count() - last_rows; row < std::ssize(codes); ++row) {
      const std::string& text = column.texts[row];
      const bool a_summary = std::ranges::count(kWords, lower_case(text.substr(0, text.find(':'))));
      if (a_summary && std::ranges::count(codes, codes[row]) == 1)  // or else it is a label
        throw InputError("{}, line {}: '{}' marks a summary, not a sample; delete that line",
                         layout.origin, table.rows[row].line, excerpt(text));
    }
  }
  std::atomic<int> numeric = 0;
  std::atomic<int> summed = 0;
  cpu.parallel_for(std::ssize(table.columns), 1, [&](Share share) {
    for (Index at = share.begin; at < share.end; ++at) {
      const Column& column = table.columns[at];
      const auto verdict = column.is_text ? std::nullopt : ends_in_its_sum(column.values);
      numeric += verdict ? 1 : 0;
      summed += verdict == true ? 1 : 0;
    }
  });
  if (table.count() >= 8 && summed >= 2 && 2 * summed > numeric)
    throw InputError("{}, line {}: this summary adds up the rows above it; delete that line",
                     layout.origin, table.rows.back().line);
}

void describe(Column& column, const Schema* trained) {
  column.whole = std::ranges::none_of(column.values, [](double x) { return x > std::floor(x); });
  if (column.has_words) {
    read_dates(column, trained);
    column.is_text = column.holds_dates() || is_text(column);
  }
  column.usable =
      std::ranges::count_if(column.values, [](double x) { return std::abs(x) <= kLargestValue; });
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
  Cpu cpu(request.options.threads);
  Loader loader(*this, cpu, request);
  for (std::size_t at = 0; at < layout.width; ++at) {
    const bool by_dtype = layout.frame != nullptr && layout.frame->categorical.contains(at);
    loader.keeps_texts[at] =
        by_dtype || at == choices.label || at == choices.group || choices.categorical.contains(at);
  }
  const std::vector<MarkVotes> votes = loader.read_all();

  std::set<char> marks;
  for (const MarkVotes& own : votes) {
    const bool tells = own.point != own.comma && 2 * std::max(own.point, own.comma) > own.filled;
    if (tells) marks.insert(own.winner());
  }
  ColumnNumbers to_read_again;
  for (std::size_t at = 0; at < layout.width; ++at) {
    const MarkVotes& own = votes[at];
    Column& column = columns[at];
    const std::optional<char> mark = decimal_mark(own, marks, layout, request);
    const Index numbers = mark == ',' ? own.comma : own.point;
    column.has_words = numbers < own.filled;
    const bool lacks_texts = column.has_words && !loader.keeps_texts[at];
    if (lacks_texts) loader.keeps_texts[at] = true;
    if (mark == ',' || lacks_texts) to_read_again.push_back(at);
    if (!mark)
      column.doubt = fmt::format(
          "'{}' may have decimals or thousands; give `decimal point` or `decimal comma`",
          own.two_readings);
    column.decimal = mark.value_or('.');
    column.filled = own.filled;
    if (!column.has_words && (column.decimal == ',' || own.has_thousands)) decimal = column.decimal;
  }
  if (!to_read_again.empty()) loader.read_again(to_read_again);

  cpu.parallel_for(std::ssize(columns), 1, [&](Share share) {
    for (Index at = share.begin; at < share.end; ++at) describe(columns[at], request.schema);
  });
  if (request.use != Use::applying) refuse_summary(*this, cpu);
}

}  // namespace slender::table
