#include <algorithm>
#include <charconv>
#include <ctime>

#include "data/table/table.hpp"

namespace slender::table {
namespace {

constexpr std::string_view kTypographicMinus = "\xE2\x88\x92";

char thousands_mark(char decimal) { return decimal == '.' ? ',' : '.'; }

}  // namespace

bool has_groups_of_three(std::string_view number, char decimal) {
  const char mark = thousands_mark(decimal);
  if (number.rfind(mark) > number.find(decimal)) return false;
  std::string_view whole = number.substr(0, number.find(decimal));
  while (whole.size() > 4 && whole[whole.size() - 4] == mark &&
         is_digits(whole.substr(whole.size() - 3)))
    whole.remove_suffix(4);
  for (const std::string_view sign : {{"+"}, {"-"}, kTypographicMinus}) {
    if (whole.starts_with(sign)) whole.remove_prefix(sign.size());
  }
  return whole.size() <= 3 && is_digits(whole) && whole.front() != '0';
}

std::string_view trimmed_slowly(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\xC2\xA0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string with_plain_marks(std::string number, char decimal) {
  std::erase(number, thousands_mark(decimal));
  std::ranges::replace(number, decimal, '.');
  if (number.starts_with(kTypographicMinus)) number = "-" + number.substr(kTypographicMinus.size());
  return number;
}

std::optional<double> cell_number(std::string_view text, char decimal) {
  if (text.find(thousands_mark(decimal)) == std::string_view::npos) {
    if (const auto value = number_in(text)) return value;
  } else if (!has_groups_of_three(text, decimal)) {
    return {};
  }
  if (text.size() > 64) return {};
  const std::string plain = with_plain_marks(lower_case(text), decimal);
  if (plain == "true" || plain == "false") return plain == "true" ? 1 : 0;
  return number_in(plain);
}

std::optional<double> cell_number(std::string_view text) {
  const auto with_point = cell_number(text, '.');
  return with_point ? with_point : cell_number(text, ',');
}

std::optional<double> cell_date(const std::string& text, std::string_view format) {
  std::tm time{};
  const char* rest = text.c_str();
  const auto take = [&](const char* part) {
    std::tm read = time;
    const char* after = strptime(rest, part, &read);
    if (after != nullptr) std::tie(time, rest) = std::pair(read, after);
    return after != nullptr;
  };
  if (!take(std::string(format).c_str())) return {};
  // strptime would take the 24 of 1/2/24 for a year in the first century.
  const bool has_whole_year = text.find(fmt::format("{:04}", time.tm_year + 1900)) < text.size();
  if (!has_whole_year && format.find("%y") == std::string_view::npos) return {};

  if (*rest == 'T') ++rest;
  double fraction = 0;
  if (std::ranges::any_of(std::array{" %I:%M:%S %p", " %I:%M %p", " %T", " %R"}, take)) {
    if (*rest == '.') rest = std::from_chars(rest, text.data() + text.size(), fraction).ptr;
    take(" %z");
  }
  const auto ahead_of_utc = time.tm_gmtoff;
  if (*rest != '\0') return {};
  return timegm(&time) - ahead_of_utc + fraction;
}

bool is_gap(std::string_view text) {
  constexpr std::string_view kMarks[] = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "."};
  return is_gap_among_texts(text) || std::ranges::count(kMarks, lower_case(text.substr(0, 8))) > 0;
}

std::string category_key(std::string_view text) {
  if (text.ends_with(".0") && number_in(text)) text.remove_suffix(2);
  const std::string key = folded(text);
  return key.size() > 2 ? key : normal_form(text);
}

std::string bare_name(std::string_view name) {
  if (name.size() > 1 && name.starts_with('#')) name = trimmed(name.substr(1));
  if (name.size() > 2 && name.starts_with('\'') && name.ends_with('\''))
    name = name.substr(1, name.size() - 2);
  return normal_form(name);
}

}  // namespace slender::table
