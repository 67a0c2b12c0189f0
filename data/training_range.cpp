#include "data/training_range.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "data/files/bytes.hpp"
#include "data/scaling.hpp"
#include "data/table/table.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender {
namespace {

// Fewer values than this say little about where a column lies.
constexpr int kEnoughValues = 20;

// The least and the most of some values. It is empty until it has one, and a gap is none.
struct Extent {
  void add(double value) {
    least = value < least ? value : least;
    most = value > most ? value : most;
  }
  void add(const Extent& other) {
    add(other.least);
    add(other.most);
  }
  bool empty() const { return least > most; }
  double size() const { return std::max(std::abs(least), std::abs(most)); }
  std::string text() const {
    if (least == most) return fmt::format("{:.6g}", least);
    return fmt::format("{:.6g} to {:.6g}", least, most);
  }

  double least = INFINITY;
  double most = -INFINITY;
};

// A column of a table has one value in each sample. Images count as one column of many values.
class ColumnValues {
 public:
  ColumnValues(const Tensor& features, const Schema& schema, int column)
      : bytes_(features.dtype() == DType::uint8 ? features.data<std::uint8_t>() : nullptr),
        floats_(bytes_ == nullptr ? features.data() : nullptr),
        width_(features.count() / features.shape()[0]),
        values_(features.shape().rank() == 2 ? 1 : width_),
        column_(column),
        offset_(schema.encoding(column).offset) {}

  Extent in(Index sample) const {
    const Index first = sample * width_ + column_;
    Extent extent;
    for (Index i = first; i < first + values_; ++i)
      extent.add(offset_ + (bytes_ != nullptr ? static_cast<float>(bytes_[i]) : floats_[i]));
    return extent;
  }

 private:
  const std::uint8_t* bytes_;
  const float* floats_;
  Index width_;
  Index values_;
  int column_;
  double offset_;
};

// Far is three times as far from the median as training went. One wild cell on each side does not
// count. Returns false if the column hardly varies.
bool find_far_limits(std::vector<double>& values, ValueRange& range) {
  constexpr double kTimesAsFar = 3;
  constexpr double kWildAtTimes = 10;  // as far as the next value
  if (values.empty()) return false;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  const double median = *middle;
  if (std::ssize(values) - std::ranges::count(values, median) < kEnoughValues) return false;
  const double reach = reach_from(median, values);
  const auto distance = [&](double value) { return std::max(reach, std::abs(value - median)); };
  const auto unless_wild = [&](double farthest, double next) {
    return distance(farthest) > kWildAtTimes * distance(next) ? next : farthest;
  };
  std::ranges::partial_sort(values, values.begin() + 2);
  range.least = unless_wild(values[0], values[1]);
  std::ranges::partial_sort(values, values.begin() + 2, std::greater());
  range.most = unless_wild(values[0], values[1]);
  range.far_below = median - kTimesAsFar * distance(range.least);
  range.far_above = median + kTimesAsFar * distance(range.most);
  return true;
}

// Tiny is under a twentieth of the usual size, and smaller than nearly all of every class, since
// being small may be just what marks a class. Zeros are the same in any unit, and do not count.
double tiny_size(std::map<int, std::vector<double>>& sizes_by_class) {
  constexpr double kTimesSmaller = 20;
  std::vector<double> all;
  double tiny = INFINITY;
  for (auto& [label, sizes] : sizes_by_class) {
    all.insert(all.end(), sizes.begin(), sizes.end());
    tiny = std::min(tiny, lower_quantile(sizes, 0.05));
  }
  return std::min(tiny, lower_quantile(all, 0.9) / kTimesSmaller);
}

std::string column_name(int column, const Schema& schema) {
  int feature = 0;
  for (int before = 0; before < column; ++before) feature += schema.encoding(before).width();
  return schema.feature_names(feature + 1).at(feature);
}

struct StraySamples {
  void add(int sample, const Extent& values) {
    if (count++ == 0) first = sample;
    extent.add(values);
  }

  int count = 0;
  int first = 0;
  Extent extent;
  int among = 0;  // the samples that could be judged
};

// Where training never came near the sliver, a single sample in it is out of place.
bool sliver_was_empty(const ValueRange& range) { return range.nearest_zero > 2 * range.tiny; }

// Elsewhere it takes nearly all of many.
bool fill_the_sliver(int tiny, int not_zero) {
  return tiny >= kEnoughValues && tiny >= 0.9 * not_zero;
}

// One column's samples, as they are met.
class StraySearch {
 public:
  StraySearch(const ValueRange& range, const ColumnValues& column)
      : range_(range), column_(column) {}

  void look_at(int first, int end) {
    for (int sample = first; sample < end; ++sample) {
      const Extent values = column_.in(sample);
      if (values.empty()) continue;
      ++far_.among;
      if (values.size() > 0) ++tiny_.among;
      const bool is_tiny = values.size() > 0 && values.size() < range_.tiny;
      const bool is_far = values.least < range_.far_below || values.most > range_.far_above;
      if (is_far || (is_tiny && sliver_was_empty(range_))) far_.add(sample, values);
      if (is_tiny) tiny_.add(sample, values);
      has_fractions_ = has_fractions_ || values.most != std::floor(values.most);
    }
  }

  // If the tiny ones are equal, somebody has chosen that value. A change of units would have left
  // fractions.
  StraySamples strays() const {
    const bool in_other_units = fill_the_sliver(tiny_.count, tiny_.among) &&
                                tiny_.extent.least < tiny_.extent.most && has_fractions_;
    return in_other_units && tiny_.count > far_.count ? tiny_ : far_;
  }

 private:
  ValueRange range_;
  ColumnValues column_;
  StraySamples far_;
  StraySamples tiny_;
  bool has_fractions_ = false;
};

// A band of rows at a time, or every column would fetch the whole table from memory.
std::vector<StraySearch> search_columns(const std::vector<ValueRange>& ranges,
                                        const Tensor& features, const Schema& schema, int threads) {
  constexpr int kBandRows = 64;
  const int count = features.shape()[0];
  std::vector<StraySearch> searches;
  searches.reserve(ranges.size());
  for (const ValueRange& range : ranges)
    searches.emplace_back(range, ColumnValues(features, schema, range.column));
  const auto search_share = [&](Share share) {
    for (int first = 0; first < count; first += kBandRows) {
      for (Index i = share.begin; i < share.end; ++i)
        searches[i].look_at(first, std::min(first + kBandRows, count));
    }
  };
  Cpu(threads).parallel_for(std::ssize(searches), ceil_div(Cpu::kGrain, count), search_share);
  return searches;
}

// Counts along a table's rows, on vectors. A value that equals a bound counts too, so rounding the
// bounds to float32 hides nothing.
struct StrayCounts {
  StrayCounts(const std::vector<ValueRange>& ranges, int width)
      : lows(width), highs(width), slivers(width), far(width), tiny(width), not_zero(width) {
    for (const ValueRange& range : ranges) {
      lows[range.column] = static_cast<float>(range.far_below);
      highs[range.column] = static_cast<float>(range.far_above);
      slivers[range.column] = static_cast<float>(range.tiny);
    }
  }

  void add_row(const float* row) {
    const Index width = std::ssize(far);
    SLENDER_VECTORISE
    for (Index i = 0; i < width; ++i) {
      const float size = std::abs(row[i]);
      const int counts = size > 0 ? 1 : 0;
      far[i] += (row[i] <= lows[i] ? 1 : 0) + (row[i] >= highs[i] ? 1 : 0);
      tiny[i] += size <= slivers[i] ? counts : 0;
      not_zero[i] += counts;
    }
  }

  void add(const StrayCounts& other) {
    for (std::size_t i = 0; i < far.size(); ++i) {
      far[i] += other.far[i];
      tiny[i] += other.tiny[i];
      not_zero[i] += other.not_zero[i];
    }
  }

  bool rule_out(const ValueRange& range) const {
    const int at = range.column;
    const bool too_tiny =
        sliver_was_empty(range) ? tiny[at] > 0 : fill_the_sliver(tiny[at], not_zero[at]);
    return far[at] == 0 && !too_tiny;
  }

  std::vector<float> lows;
  std::vector<float> highs;
  std::vector<float> slivers;
  std::vector<int> far;
  std::vector<int> tiny;
  std::vector<int> not_zero;
};

// Most columns of a table have no strays, and counting is a quick way to tell.
std::vector<ValueRange> suspects_among(std::vector<ValueRange> ranges, const Tensor& features,
                                       const Schema& schema, int threads) {
  const bool is_table = features.shape().rank() == 2 && features.dtype() == DType::float32;
  if (!is_table || features.count() < Cpu::kGrain) return ranges;
  const int width = features.shape()[1];
  const float* rows = features.data();
  StrayCounts all(ranges, width);
  std::mutex adding;
  Cpu(threads).parallel_for(features.shape()[0], 16 * Cpu::kGrain / width, [&](Share share) {
    StrayCounts own(ranges, width);
    for (Index row = share.begin; row < share.end; ++row) own.add_row(rows + row * width);
    const std::scoped_lock lock(adding);
    all.add(own);
  });
  std::erase_if(ranges, [&](const ValueRange& range) {
    const bool is_stored_as_it_is = schema.encoding(range.column).offset == 0;
    return is_stored_as_it_is && all.rule_out(range);
  });
  return ranges;
}

}  // namespace

TrainingRange TrainingRange::of(const Samples& samples, const RowNumbers& rows,
                                const Schema& schema) {
  const Shape& shape = samples.features.shape();
  const auto* labels = samples.labels.data<std::int32_t>();
  TrainingRange found{.samples = static_cast<int>(rows.size()), .columns = {}};
  RowNumbers in_order = rows;  // as they lie in memory
  std::ranges::sort(in_order);
  for (int number = 0; number < (shape.rank() == 2 ? shape[1] : 1); ++number) {
    const Encoding& encoding = schema.encoding(number);
    if (!encoding.categories.empty() || encoding.date) continue;
    const ColumnValues column(samples.features, schema, number);
    ValueRange range{.column = number, .nearest_zero = INFINITY};
    std::vector<double> values;
    std::map<int, std::vector<double>> sizes_by_class;
    for (const int row : in_order) {
      const Extent extent = column.in(row);
      if (extent.empty()) continue;
      values.push_back(extent.least);
      if (extent.most != extent.least) values.push_back(extent.most);
      if (extent.size() > 0) sizes_by_class[labels[row]].push_back(extent.size());
      range.nearest_zero = std::min(range.nearest_zero, extent.size());
    }
    if (table::are_unix_times(values) || !find_far_limits(values, range)) continue;
    range.tiny = tiny_size(sizes_by_class);
    found.columns.push_back(range);
  }
  return found;
}

std::optional<TrainingRange::Strays> TrainingRange::strays_in(const Tensor& features,
                                                              const Schema& schema,
                                                              int threads) const {
  const int count = features.shape()[0];
  const auto share = [](const StraySamples& strays) {
    return static_cast<double>(strays.count) / std::max(strays.among, 1);
  };
  const int width = features.shape().rank() == 2 ? features.shape()[1] : 1;
  for (const ValueRange& range : columns) {
    require(range.column >= 0 && range.column < width, "range: {} has no column {}",
            features.shape(), range.column);
  }
  const std::vector<ValueRange> suspects = suspects_among(columns, features, schema, threads);
  std::vector<StraySamples> found;
  for (const StraySearch& search : search_columns(suspects, features, schema, threads))
    found.push_back(search.strays());
  const auto most = std::ranges::max_element(found, {}, share);
  if (most == found.end() || most->count == 0) return {};
  const StraySamples& worst = *most;
  const ValueRange& worst_range = suspects[most - found.begin()];

  // A sample like the training ones still lies beyond a column's range about 2 times in n.
  // Among many columns that happens to one sample by chance, and hardly to two.
  const double by_chance = std::ssize(columns) * std::pow(2.0 / samples, worst.count);
  const std::string place =
      features.shape().rank() == 2
          ? fmt::format("'{}'", excerpt(column_name(worst_range.column, schema)))
          : "the pixels";
  return Strays{.are_most = share(worst) > 0.5 && by_chance < 0.1,
                .description = fmt::format(
                    "{} of {} samples have {} in {}, where training had {}; the first is sample {}",
                    worst.count, count, worst.extent.text(), place,
                    Extent{worst_range.least, worst_range.most}.text(), worst.first + 1)};
}

std::string TrainingRange::check(const Tensor& features, const Schema& schema,
                                 std::string_view origin, int threads) const {
  const std::optional<Strays> strays = strays_in(features, schema, threads);
  if (!strays) return "";
  if (!strays->are_most)
    return fmt::format("{}: {}. Do not trust the answers for those.", origin, strays->description);
  throw InputError(
      "{} is far from what the run was trained on: {}. Convert it to the training data's units, "
      "or use `extrapolate` to take it as it is",
      origin, strays->description);
}

}  // namespace slender
