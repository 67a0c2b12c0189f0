// Gives each column its role, by its values. Its name counts for nothing.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "data/table/table.hpp"

namespace slender::table {
namespace {

// With fewer rows, a measurement may well look like an identifier by chance.
constexpr int kTellingRows = 30;

struct Verdict {
  Role role;
  std::string reason;
};

double variance_of(const Column& column) {
  if (column.is_text || column.filled == 0) return 0;
  double mean = 0;
  for (const double value : column.values) mean += std::isnan(value) ? 0 : value / column.filled;
  double squares = 0;
  for (const double value : column.values)
    squares += std::isnan(value) ? 0 : std::pow(value - mean, 2);
  return squares / column.filled;
}

// Whether the sorted values keep close to a straight line, as serial numbers do and sizes do not.
bool is_evenly_spread(const std::vector<double>& sorted) {
  const double range = sorted.back() - sorted.front();
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const double on_the_line = sorted.front() + range * i / (sorted.size() - 1);
    if (std::abs(sorted[i] - on_the_line) > 0.15 * range) return false;
  }
  return true;
}

// The share of the values that are this much more than the one before.
double share_of_steps(const std::vector<double>& values, double step) {
  int count = 0;
  for (std::size_t i = 1; i < values.size(); ++i)
    count += values[i] - values[i - 1] == step ? 1 : 0;
  return count / static_cast<double>(values.size());
}

// Whole numbers that only tell rows apart. They give away the labels of a table that is sorted by
// class, and turn any measured matrix into a line.
bool is_identifier(const Table& table, std::size_t at, bool first, bool may_be_a_clock) {
  const Column& column = table.columns[at];
  const bool has_few_gaps = 20 * column.filled >= 19 * Index{table.count()};
  if (!column.whole || !has_few_gaps || !column.texts.codes.empty()) return false;
  std::vector<double> values(column.values.begin(), column.values.end());
  std::erase_if(values, [](double value) { return std::isnan(value); });
  const auto rows = static_cast<int>(values.size());
  const auto [least, most] = std::ranges::minmax(values);
  if (3 * (most - least) <= rows) return false;
  const bool counts_in_ones = share_of_steps(values, 1) > 0.5;
  if (rows < kTellingRows || table.columns.size() <= 2)
    return counts_in_ones && first && rows >= 8 && (least == 0 || least == 1);
  if (counts_in_ones) return true;
  if (may_be_a_clock && are_unix_times(values)) return false;
  const double first_step = values[1] - values[0];
  const bool counts_in_strides = first_step != 0 && share_of_steps(values, first_step) > 0.95;
  // Sorted ages or years step like this too, but there are fewer of them.
  const bool counts_with_repeats =
      most - least > 120 && share_of_steps(values, 0) + share_of_steps(values, 1) > 0.99;
  if (counts_in_strides || counts_with_repeats) return true;

  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  const bool in_order =
      sorted == values || std::equal(sorted.rbegin(), sorted.rend(), values.begin());
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  const bool even = is_evenly_spread(sorted);
  if (std::ssize(sorted) == rows && (most - least < 2 * rows || (in_order && even))) return true;

  // A price or a population hardly repeats either, so it takes more to leave out any other.
  const bool hardly_repeats = 10 * std::ssize(sorted) >= 9 * Index{rows};
  const bool six_digits = sorted[sorted.size() / 2] >= 1e5;
  if (!first || !hardly_repeats || !(even || six_digits)) return false;
  const double variance = variance_of(column);
  return std::all_of(table.columns.begin() + at + 1, table.columns.end(),
                     [&](const Column& other) { return 100 * variance_of(other) < variance; });
}

// An unnamed first column, as pandas and R write it, and as pandas reads it back.
bool is_row_names(const Layout& layout, std::size_t at) {
  const auto unnamed = [](const std::string& name) {
    return name.empty() || name.starts_with("Unnamed: ");
  };
  return !layout.names.empty() &&
         std::ranges::all_of(std::span(layout.names).first(at + 1), unnamed);
}

// `insisted` on, a column is used or refused. `why` is empty if nothing but its values speak for
// it.
Verdict as_categories(const Table& table, std::size_t at, bool insisted, const std::string& why) {
  const Column& column = table.columns[at];
  const std::size_t count = column.categories().size();
  if (count > Encoding::kMaxCategories) {
    const auto reason = fmt::format("is over the limit of {} categories", Encoding::kMaxCategories);
    if (!insisted) return {Role::ignored, reason};
    throw InputError("{}: column {} {}", table.layout.origin, table.layout.describe(at), reason);
  }
  if (count == 0) return {Role::ignored, "is empty"};
  if (!why.empty()) return {Role::category, why};
  const std::size_t rows_per_value = count <= 100 ? 2 : 10;
  if (!insisted && std::cmp_less(column.filled, rows_per_value * count))
    return {Role::ignored, "is text that seldom repeats"};
  return {Role::category, fmt::format("holds {} different texts", count)};
}

// The first rule that applies decides. A column is `first` if all before it are ignored.
Verdict verdict_on(const Table& table, std::size_t at, const Choices& choices, bool listed,
                   bool first, const RowsRequest& request) {
  const Layout& layout = table.layout;
  const Column& column = table.columns[at];
  if (at == choices.label)
    return {Role::label, request.options.label.empty() ? "has a label's usual name" : "was chosen"};
  if (at == choices.group) return {Role::group, "was chosen"};
  if (choices.dropped.contains(at)) return {Role::ignored, "was dropped"};
  if (!listed && !choices.features.empty()) return {Role::ignored, "was not chosen"};
  if (choices.categorical.contains(at)) return as_categories(table, at, true, "was chosen");
  if (!listed && column.filled == 0) return {Role::ignored, "is empty"};
  if (!listed && is_row_names(layout, at)) return {Role::ignored, "is an index"};
  if (layout.frame != nullptr && layout.frame->categorical.contains(at))
    return as_categories(table, at, listed, "has the dtype category");
  if (column.is_text && !layout.names.empty() && layout.names[at].empty())
    return {Role::ignored, "is text without a name"};
  if (!listed && column.is_text && column.texts.distinct.size() == 1)
    return {Role::ignored, "never varies"};
  if (column.holds_dates()) return {Role::date, "holds dates"};
  if (column.is_text) return as_categories(table, at, listed, "");
  if (!listed && is_identifier(table, at, first, request.starts_a_run()))
    return {Role::ignored, "is an index"};
  return {Role::number, column.whole ? "holds whole numbers" : "holds numbers"};
}

// A line for each column, or for a long run of like ones.
std::string plan_text(const std::vector<PlannedColumn>& columns, const Layout& layout) {
  constexpr std::size_t kLongestRun = 8;
  std::string text =
      fmt::format("Columns of {} (`label`, `categorical`, `drop` and `columns` overrule these):",
                  layout.origin);
  for (std::size_t first = 0, end = 0; first < columns.size(); first = end) {
    const PlannedColumn& column = columns[first];
    while (end < columns.size() && columns[end].role == column.role &&
           columns[end].reason == column.reason)
      ++end;
    if (end - first <= kLongestRun) end = first + 1;
    const std::string last = end > first + 1 ? " to " + layout.describe(end - 1) : "";
    text += fmt::format("\n  {:<28} {:<9} {}", layout.describe(first) + last, column.role.name(),
                        column.reason);
  }
  return text;
}

// Whoever is not shown the plan still hears of what is left out.
void announce(const Plan& plan, const Layout& layout, const RowsRequest& request) {
  constexpr int kMostNotes = 12;
  const ReadOptions& options = request.options;
  if (options.on_plan && request.schema == nullptr)
    return options.on_plan(plan_text(plan.columns, layout));
  int left_out = 0;
  for (std::size_t at = 0; at < layout.width; ++at) {
    const auto& [name, role, reason] = plan.columns[at];
    const std::string column = fmt::format("{}: column {}", layout.origin, layout.describe(at));
    if (role == Role::label && request.use == Use::measuring)
      options.note(column + " holds labels, and is not measured.");
    if (role == Role::ignored && !reason.starts_with("was ") && ++left_out <= kMostNotes)
      options.note(
          fmt::format("{} {}, and is left out; `columns` chooses others.", column, reason));
  }
  if (left_out > kMostNotes)
    options.note(fmt::format("{}: {} columns are left out in all.", layout.origin, left_out));
}

// Nothing is scaled for a measurement, so one wide column can hide all the others.
void note_imbalance(const Table& table, const Plan& plan, const ReadOptions& options) {
  if (plan.features.size() < 3 || table.count() < kTellingRows) return;
  std::vector<double> variances;
  for (const std::size_t at : plan.features) variances.push_back(variance_of(table.columns[at]));
  const auto widest = std::ranges::max_element(variances);
  const double share = *widest / std::reduce(variances.begin(), variances.end());
  const std::size_t at = plan.features[widest - variances.begin()];
  if (!(share > 0.8)) return;
  const Column& column = table.columns[at];
  const bool like_an_identifier =
      column.whole && column.filled == table.count() &&
      std::ssize(std::set(column.values.begin(), column.values.end())) == table.count();
  options.note(fmt::format(
      "{}: column {} {}outweighs the others, with {:.1f}% of the variance; scale the columns "
      "alike, or give `drop {}`.",
      table.layout.origin, table.layout.describe(at),
      like_an_identifier ? "looks like an identifier, and " : "", 100 * share, at + 1));
}

}  // namespace

bool are_unix_times(std::span<const double> values) {
  const auto within = [&](double unit) {
    return std::ranges::all_of(values, [&](double x) { return x >= 1e9 * unit && x < 2e9 * unit; });
  };
  return within(1) || within(1e3);
}

Plan::Plan(const Table& table, const Choices& choices, const RowsRequest& request)
    : features(choices.features) {
  const Layout& layout = table.layout;
  const std::set<std::size_t> listed(features.begin(), features.end());
  bool first = true;
  for (std::size_t at = 0; at < layout.width; ++at) {
    auto [role, reason] = verdict_on(table, at, choices, listed.contains(at), first, request);
    first = first && role == Role::ignored;
    // Only a new run can make features of these. Where they were asked for, they will be refused.
    const bool takes_encoding = role == Role::date || role == Role::category;
    if (takes_encoding && !request.starts_a_run() && !listed.contains(at))
      std::tie(role, reason) = std::pair(Role::ignored, "holds no plain numbers");
    const std::string name = layout.name_of(at);
    columns.push_back({name.empty() ? std::to_string(at + 1) : name, role, reason});
    if (listed.empty() && role != Role::label && role != Role::group) features.push_back(at);
  }
  std::erase_if(features, [&](std::size_t at) { return columns[at].role == Role::ignored; });
  announce(*this, layout, request);
  if (features.empty())
    throw InputError("{} has no column of numbers to use; `columns` can name some", layout.origin);
  if (request.use == Use::measuring) note_imbalance(table, *this, request.options);
}

}  // namespace slender::table
