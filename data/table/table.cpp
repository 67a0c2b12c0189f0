// Carries a plan out: turns a table's columns into features, labels, groups and times.
#include "data/table/table.hpp"

#include <algorithm>
#include <cmath>

#include "data/rows/labels.hpp"
#include "data/rows/readers.hpp"
#include "kernels/runtime/team.hpp"

namespace slender::table {
namespace {

Encoding encoding_of(const Column& column, Role role) {
  Encoding encoding{.date = role == Role::date};
  if (encoding.date) encoding.date_format = column.date_format;
  if (role == Role::category) {
    for (const auto& [key, spelling] : column.categories()) encoding.categories.push_back(spelling);
    return encoding;
  }
  double least = INFINITY;
  double most = -INFINITY;
  for (const double value : column.values) {
    least = std::min(least, value);  // which passes over a NaN in second place
    most = std::max(most, value);
  }
  encoding.offset = centring_offset(least, most);
  return encoding;
}

Schema schema_of(const Table& table, const Choices& choices, const Plan& plan,
                 const ReadOptions& options) {
  const Layout& layout = table.layout;
  Schema schema{.table_width = static_cast<int>(layout.width),
                .label_position = choices.label ? static_cast<int>(*choices.label) : -1,
                .decimal = table.decimal,
                .header = options.header,
                .plan = plan.columns};
  if (choices.label) schema.label = layout.name_of(*choices.label);
  for (const std::size_t at : plan.features) {
    const Encoding encoding = encoding_of(table.columns[at], plan.columns[at].role);
    if (!encoding.is_plain()) schema.encodings[std::ssize(schema.positions)] = encoding;
    schema.positions.push_back(static_cast<int>(at));
    if (!layout.names.empty()) schema.columns.push_back(layout.names[at]);
  }
  const std::set<std::string> names(schema.columns.begin(), schema.columns.end());
  if (names.size() < schema.columns.size() || names.contains(""))
    throw InputError(
        "{} has a feature without a name, or two with the same; new samples are matched by name, "
        "so "
        "rename it or `drop` it by its number",
        layout.origin);
  return schema;
}

InputError refusal(const Table& table, int row, std::size_t at, std::string_view cause) {
  return InputError("{}, line {} (row {}), column {}: {}", table.layout.origin,
                    table.rows[row].line, row + 1, table.layout.describe(at), cause);
}

// Refuses a column that has anything but gaps and numbers, or gaps and dates.
void check_values(const Table& table, std::size_t at, bool date, const RowsRequest& request) {
  const Column& column = table.columns[at];
  const char* remedy =
      request.schema != nullptr ? "" : "; `categorical` or `drop` can name the column";
  if (!column.doubt.empty())
    throw InputError("{}, column {}: {}{}", table.layout.origin, table.layout.describe(at),
                     column.doubt, remedy);
  if (column.usable == table.count() && date == column.holds_dates()) return;
  for (int row = 0; row < table.count(); ++row) {
    const double value = column.values[row];
    if (std::abs(value) <= kLargestValue && date == column.holds_dates()) continue;
    const std::string text = column.texts.codes.empty() ? "" : excerpt(column.texts[row]);
    const auto refuse = [&](const auto& cause) { throw refusal(table, row, at, cause); };
    if (std::abs(value) > kLargestValue)
      refuse(fmt::format("{} is not a finite number of at most 1e30", value));
    if (text.starts_with('"')) refuse("a quote is never closed");
    if (!std::isnan(value) || !is_gap(text))
      refuse(fmt::format("'{}' is not a {} like the others{}",
                         text.empty() ? fmt::format("{}", value) : text,
                         date ? "date" : "plain number", remedy));
    // In a line that is too short, any cell may be the one that is missing.
    if (at >= table.rows[row].fields && request.use != Use::measuring)
      refuse(fmt::format("missing, as the line has {} fields", table.rows[row].fields));
  }
}

// Each row's place among these categories, or NaN.
std::vector<double> category_numbers(const Table& table, std::size_t at, const Encoding& encoding,
                                     const ReadOptions& options) {
  std::map<std::string, double> by_key;
  for (std::size_t i = 0; i < encoding.categories.size(); ++i)
    by_key[category_key(encoding.categories[i])] = i;
  const CodedTexts& texts = table.columns[at].texts;
  std::vector<double> by_code;
  std::vector<std::string> unknown;
  for (const std::string& text : texts.distinct) {
    const auto found = is_gap_among_texts(text) ? by_key.end() : by_key.find(category_key(text));
    by_code.push_back(found != by_key.end() ? found->second : NAN);
    if (found == by_key.end() && !is_gap_among_texts(text)) unknown.push_back(text);
  }
  std::vector<double> numbers(table.count());
  std::ranges::transform(texts.codes, numbers.begin(), [&](int code) { return by_code[code]; });
  const auto is_new = [&](int code) {
    return std::isnan(by_code[code]) && !is_gap_among_texts(texts.distinct[code]);
  };
  constexpr Index kTellingCount = 20;
  const Index strangers = std::ranges::count_if(texts.codes, is_new);
  if (options.refuses_new_categories && table.count() >= kTellingCount &&
      2 * strangers > table.count())
    throw InputError(
        "{}, column {}: {} of {} samples have categories that training never saw, such as '{}'. "
        "Spell "
        "them as the training data did, or use `extrapolate` to take them for gaps",
        table.layout.origin, table.layout.describe(at), strangers, table.count(),
        excerpt(unknown.front()));
  if (!unknown.empty())
    options.note(fmt::format("{}, column {}: the categories {} are new, and count as gaps.",
                             table.layout.origin, table.layout.describe(at), listed(unknown)));
  return numbers;
}

template <class Real>
Tensor features_of(const Table& table, const std::vector<std::size_t>& features,
                   const Schema& schema, const RowsRequest& request) {
  const auto width = static_cast<int>(features.size());
  Tensor matrix = Tensor::empty(Device::cpu(1), {table.count(), width}, dtype_of<Real>());
  std::vector<std::vector<double>> numbered(width);  // of the categories
  for (int used = 0; used < width; ++used) {
    const Encoding& encoding = schema.encoding(used);
    if (encoding.categories.empty()) {
      check_values(table, features[used], encoding.date, request);
    } else {
      numbered[used] = category_numbers(table, features[used], encoding, request.options);
    }
  }
  // Columns become rows, so it goes a band at a time, which the cache holds.
  constexpr Index kBandRows = 256;
  Real* out = matrix.data<Real>();
  const auto fill_band = [&](Index top) {
    const Index end = std::min<Index>(top + kBandRows, table.count());
    for (int used = 0; used < width; ++used) {
      const double* values = numbered[used].empty() ? table.columns[features[used]].values.data()
                                                    : numbered[used].data();
      const double offset = schema.encoding(used).offset;
      for (Index row = top; row < end; ++row)
        out[row * width + used] = static_cast<Real>(values[row] - offset);
    }
  };
  // Not by parallel_for, in which a value such as 1e-40 would become 0.
  const Index bands = ceil_div(table.count(), kBandRows);
  const auto workers =
      static_cast<int>(std::min<Index>(Cpu(request.options.threads).threads(), bands));
  run_side_by_side(workers, [&](int worker) {
    for (Index band = bands * worker / workers; band < bands * (worker + 1) / workers; ++band)
      fill_band(band * kBandRows);
  });
  return matrix;
}

// Returns the rows to keep, which for a measurement are those without gaps.
RowNumbers settle_gaps(const Table& table, const std::vector<std::size_t>& features,
                       const Schema& schema, const RowsRequest& request) {
  const bool measuring = request.use == Use::measuring;
  std::vector<bool> has_gap(table.count());
  std::pair<Index, std::size_t> most;
  for (int used = 0; used < std::ssize(features); ++used) {
    const Column& column = table.columns[features[used]];
    if (!schema.encoding(used).categories.empty()) continue;
    most = std::max(most, {table.count() - column.filled, features[used]});
    for (int row = 0; measuring && row < table.count(); ++row) {
      if (std::isnan(column.values[row])) has_gap[row] = true;
    }
  }
  RowNumbers kept;
  for (int row = 0; row < table.count(); ++row) {
    if (!has_gap[row]) kept.push_back(row);
  }
  if (most.first == 0) return kept;
  const std::string& origin = table.layout.origin;
  const std::string where = fmt::format("column {} has the most, with {}",
                                        table.layout.describe(most.second), most.first);
  if (kept.empty()) throw InputError("{} has a gap in every row; {}", origin, where);
  request.options.note(
      measuring ? fmt::format("{}: {} rows have gaps, and are left out; {}.", origin,
                              table.count() - kept.size(), where)
                : fmt::format("{}: gaps are filled from the training part; {}.", origin, where));
  return kept;
}

// The first column of times that is in order, or else the first of dates.
Timeline timeline_of(const Table& table, const Choices& choices) {
  Timeline first;
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    const Column& column = table.columns[at];
    if (at == choices.label || !(column.holds_dates() || are_unix_times(column.values))) continue;
    Timeline timeline =
        Timeline::of(table.layout.describe(at), {column.values.begin(), column.values.end()});
    if (timeline.in_order) return timeline;
    if (first.times.empty()) first = timeline;
  }
  return first;
}

// In a column of numbers, 1.460,5 is the label 1460.5.
std::vector<std::string> labels_by_code(const Column& column) {
  std::vector<std::string> labels = column.texts.distinct;
  if (column.has_words) return labels;
  for (std::string& label : labels) {
    if (!std::isnan(cell_number(label, column.decimal).value_or(NAN)))
      label = with_plain_marks(label, column.decimal);
  }
  return labels;
}

Rows rows_of(const Layout& layout, const RowsRequest& request) {
  const Choices choices(layout, request);
  const Table table(layout, choices, request);
  Rows rows{layout.origin, {}};
  std::vector<std::size_t> features = choices.features;
  if (request.schema != nullptr) rows.schema.encodings = request.schema->encodings;
  if (request.schema == nullptr || features.empty()) {
    const Plan plan(table, choices, request);
    features = plan.features;
    if (request.starts_a_run()) rows.schema = schema_of(table, choices, plan, request.options);
  }
  const auto fill = request.use == Use::measuring ? features_of<double> : features_of<float>;
  rows.features = fill(table, features, rows.schema, request);
  for (const std::size_t at : features) rows.storage.take_finest(table.columns[at].storage);
  if (rows.storage.decimals > 0) rows.storage.type = Storage::Type::text;
  if (request.starts_a_run()) rows.timeline = timeline_of(table, choices);

  const RowNumbers kept = settle_gaps(table, features, rows.schema, request);
  rows.incomplete = table.count() - static_cast<int>(kept.size());
  keep_rows(rows, kept);
  if (choices.group) {
    std::vector<std::string> groups;
    for (const int row : kept) {
      groups.push_back(table.columns[*choices.group].texts[row]);
      if (groups.back().empty()) throw refusal(table, row, *choices.group, "the group is missing");
    }
    set_groups(rows, groups);
  }
  if (choices.label) {
    const Column& column = table.columns[*choices.label];
    if (!column.is_text && !column.doubt.empty() && request.needs_labels())
      check_values(table, *choices.label, false, request);
    std::vector<std::string> labels;
    labels.reserve(kept.size());
    const std::vector<std::string> by_code = labels_by_code(column);
    for (const int row : kept) labels.push_back(by_code[column.texts.codes[row]]);
    set_labels(rows, labels, request);
  }
  return rows;
}

}  // namespace
}  // namespace slender::table

namespace slender {

Rows read_table(const InputFile& file, const RowsRequest& request) {
  return table::rows_of(table::Layout(file, request), request);
}

Rows read_frame(const Frame& frame, const RowsRequest& request) {
  require(frame.rows > 0 && !frame.columns.empty(), "frame: {} has no cells", frame.origin);
  require(frame.names.empty() || frame.names.size() == frame.columns.size(),
          "frame: {} names for {} columns", frame.names.size(), frame.columns.size());
  for (const Frame::Column& column : frame.columns) {
    const Index cells = std::visit([](const auto& all) { return std::ssize(all); }, column);
    require(cells == frame.rows, "frame: a column of {} cells in {} rows", cells, frame.rows);
  }
  return table::rows_of(table::Layout(frame), request);
}

}  // namespace slender
