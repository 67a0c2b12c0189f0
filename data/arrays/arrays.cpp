// Samples from .npy, .npz and safetensors files.
#include <algorithm>
#include <cmath>

#include "data/rows/labels.hpp"
#include "data/rows/readers.hpp"
#include "engine/io/weights.hpp"
#include "kernels/runtime/cpu.hpp"

namespace slender {
namespace {

// A trained network's own shape settles what would otherwise be a guess.
Tensor with_channels_last(const Tensor& x, const RowsRequest& request, const std::string& origin) {
  const Shape& shape = x.shape();
  const auto as = [&](Shape sample) {
    sample.insert(sample.begin(), shape[0]);
    return sample;
  };
  if (shape.rank() == 3) return x.view(as({shape[1], shape[2], 1}));
  if (shape.rank() != 4) return x.view(as({static_cast<int>(x.count() / shape[0])}));
  const Shape if_first{shape[2], shape[3], shape[1]};
  const Shape if_last{shape[1], shape[2], shape[3]};
  if (if_first == if_last || shape[1] == shape[3]) {
    if (shape[1] > 1)
      request.options.note(fmt::format(
          "{}: images of shape {} are taken to have their channels last.", origin, if_last));
    return x;
  }
  const bool first = request.sample ? if_last != *request.sample : shape[1] < shape[3];
  return first ? swap_inner_axes(x, shape[1], shape.count(2, 4), as(if_first)) : x;
}

template <class Real>
std::vector<std::pair<double, double>> column_ranges(const Tensor& matrix) {
  const Index columns = matrix.shape()[1];
  const Real* values = matrix.data<Real>();
  std::vector<std::pair<double, double>> ranges(columns, {INFINITY, -INFINITY});
  for (Index i = 0; i < matrix.count(); ++i) {
    auto& [least, most] = ranges[i % columns];
    least = std::min<double>(least, values[i]);
    most = std::max<double>(most, values[i]);
  }
  return ranges;
}

// A NaN passes, as a gap.
template <class Real>
void refuse_huge(const Tensor& values, const std::string& origin, int threads) {
  const Real* all = values.data<Real>();
  const auto is_huge = [](Real value) { return std::abs(value) > Real{1e30F}; };
  Cpu(threads).parallel_for(values.count(), 16 * Cpu::kGrain, [&](Share share) {
    // Counting runs on vectors, and a search does not.
    if (std::count_if(all + share.begin, all + share.end, is_huge) == 0) return;
    const Index first = std::find_if(all, all + share.end, is_huge) - all;
    throw InputError("{}[{}] holds an infinity or a magnitude over 1e30; for a gap, use NaN",
                     origin, first / (values.count() / values.shape()[0]));
  });
}

// Whether a column of large values has come out nearly constant in float32.
bool may_need_centring(const Tensor& narrow) {
  return std::ranges::any_of(column_ranges<float>(narrow), [](const auto& range) {
    return std::abs(range.first) > 10 && range.second - range.first < 2e-4 * std::abs(range.first);
  });
}

// Columns such as timestamps are read again in float64, and centred before they are rounded.
void centre_columns(const std::function<Tensor()>& read_wide, bool narrowed,
                    const RowsRequest& request, Rows& rows) {
  const Shape shape = rows.features.shape();
  const bool choosing = request.starts_a_run() && narrowed && may_need_centring(rows.features);
  if (request.schema != nullptr) rows.schema.encodings = request.schema->encodings;
  if (!choosing && rows.schema.encodings.empty()) return;

  const Tensor wide = read_wide().view(shape);
  if (choosing) {
    const auto ranges = column_ranges<double>(wide);
    for (int column = 0; column < shape[1]; ++column) {
      const double offset = centring_offset(ranges[column].first, ranges[column].second);
      if (offset != 0) rows.schema.encodings[column].offset = offset;
    }
  }
  std::vector<double> offsets(shape[1]);
  for (int column = 0; column < shape[1]; ++column) {
    if (!rows.schema.encoding(column).categories.empty())
      throw InputError("{} is an array, but the network takes a table with text", rows.origin);
    offsets[column] = rows.schema.encoding(column).offset;
  }
  rows.features = Tensor::empty(wide.device(), shape);
  float* narrow = rows.features.data();
  const double* values = wide.data<double>();
  for (Index i = 0; i < wide.count(); ++i)
    narrow[i] = static_cast<float>(values[i] - offsets[i % shape[1]]);
}

template <class To>
Tensor converted(const Tensor& x) {
  if (x.dtype() == dtype_of<To>()) return x;
  Tensor result = Tensor::empty(Device::cpu(1), x.shape(), dtype_of<To>());
  const auto convert = [&](const auto* from) { std::copy_n(from, x.count(), result.data<To>()); };
  if (x.dtype() == DType::uint8) {
    convert(x.data<std::uint8_t>());
  } else if (x.dtype() == DType::float64) {
    convert(x.data<double>());
  } else {
    convert(x.data<float>());
  }
  return result;
}

std::vector<std::string> one_for_each_sample(const ArrayFile& file, const std::string& name,
                                             const Rows& rows) {
  std::vector<std::string> labels = file.read_labels(name);
  if (std::ssize(labels) != rows.count())
    throw InputError("{} has {} entries, but there are {} samples", file.describe(name),
                     labels.size(), rows.count());
  return labels;
}

// x_train and x give x_test, and train_images gives test_images.
std::string test_twin(const std::string& name) {
  std::string twin = lower_case(name);
  if (const std::size_t at = twin.find("train"); at != std::string::npos)
    return twin.replace(at, 5, "test");
  return twin.find("test") != std::string::npos ? twin : twin + "_test";
}

// The name that was given for the training data, or its twin for the test part.
std::vector<std::string> with_test_twin(const std::string& name, bool test_part) {
  if (test_part) return {test_twin(name)};
  return {name, test_twin(name)};
}

std::optional<std::string> labels_name(const ArrayFile& file, const std::string& x, bool test_part,
                                       const RowsRequest& request) {
  if (request.options.labels == Labels::none) return {};
  const std::string usual = lower_case(x).starts_with('x') ? "y" + x.substr(1) : "y";
  std::string asked = request.options.label;
  if (asked.empty() && request.schema != nullptr) asked = request.schema->label;
  if (asked.empty()) return file.first_of({usual});
  if (request.schema == nullptr && !test_part) return file.first_of({asked});
  std::vector<std::string> names = with_test_twin(asked, test_part);
  // Where the name was chosen over y, y is some other label.
  if (!file.first_of({asked}) || !file.first_of({"y", "y_train"})) names.push_back(usual);
  return file.first_of(names);
}

void add_groups(const ArrayFile& file, bool test_part, const RowsRequest& request, Rows& rows) {
  const std::string& asked = request.options.group;
  if (asked.empty()) return;
  if (const auto name = file.first_of(with_test_twin(asked, test_part))) {
    const std::vector<std::string> groups = one_for_each_sample(file, *name, rows);
    if (std::ranges::count(groups, "") + std::ranges::count(groups, "nan") > 0)
      throw InputError("{}: a group is missing", file.describe(*name));
    set_groups(rows, groups);
  } else if (request.starts_a_run()) {
    throw InputError("{} has no array '{}' for `group`; it has {}", file.name(), asked,
                     listed(file.names()));
  }
}

void note_unused(const ArrayFile& file, const std::string& x, const std::string& y,
                 const RowsRequest& request) {
  std::vector<std::string> unused = file.names();
  const std::string& group = request.options.group;
  for (const std::string& name : {x, y, group, test_twin(group)}) std::erase(unused, name);
  if (const auto test = file.first_of({test_twin(x)})) {
    std::erase(unused, *test);
    std::erase(unused, labels_name(file, *test, true, request).value_or(y));
  }
  if (!unused.empty())
    request.options.note(
        fmt::format("{}: the arrays {} are not used.", file.name(), listed(unused)));
}

Storage::Type type_of(const StoredArray& array) {
  if (array.kind == StoredArray::Kind::brain_floating) return Storage::Type::bfloat16;
  if (array.kind != StoredArray::Kind::floating) return Storage::Type::integers;
  if (array.size == 2) return Storage::Type::float16;
  return array.size == 4 ? Storage::Type::float32 : Storage::Type::float64;
}

}  // namespace

std::optional<std::string> samples_name(const ArrayFile& file, const RowsRequest& request) {
  if (!request.options.array.empty()) return file.first_of({request.options.array});
  if (request.schema != nullptr && !request.schema->array.empty()) {
    if (auto trained = file.first_of(with_test_twin(request.schema->array, false))) return trained;
  }
  if (file.names().size() == 1) return file.names().front();
  return file.first_of({"x", "x_train", "x_test"});
}

bool has_test_part(const InputFile& file, const ReadOptions& options) {
  if (!ArrayFile::can_open(file)) return false;
  const ArrayFile arrays(file);
  const auto x = samples_name(arrays, {file.path, Use::training, options});
  return x && arrays.first_of({test_twin(*x)}).value_or(*x) != *x;
}

Rows read_array_to_measure(const ArrayFile& file, const std::string& name) {
  const StoredArray stored = file.stored(name);
  const bool wide = stored.exact_dtype() == DType::float64;
  Rows rows{file.describe(name), file.read(name, wide ? DType::float64 : DType::float32)};
  rows.storage.type = type_of(stored);
  return rows;
}

void add_labels_to_measure(const ArrayFile& file, const std::string& name, Rows& rows,
                           const ReadOptions& options) {
  try {
    set_labels(rows, one_for_each_sample(file, name, rows), {{}, Use::measuring, options});
    drop_labels_that_are_no_classes(rows, options);
  } catch (const InputError& error) {
    options.note(fmt::format("{}. These labels are not used.", error.what()));
  }
}

Rows read_array(const Tensor& values, const std::string& origin, const RowsRequest& request) {
  if (values.dtype() == DType::float32) refuse_huge<float>(values, origin, request.options.threads);
  if (values.dtype() == DType::float64)
    refuse_huge<double>(values, origin, request.options.threads);
  const Tensor narrow = values.dtype() == DType::uint8 ? values : converted<float>(values);
  Rows rows{origin, with_channels_last(narrow, request, origin)};
  if (rows.features.shape().rank() == 2) {
    const bool narrowed = values.dtype() == DType::float64;
    centre_columns([&] { return converted<double>(values); }, narrowed, request, rows);
  }
  return rows;
}

Rows read_arrays(const ArrayFile& file, const RowsRequest& request) {
  const ReadOptions& options = request.options;
  const auto found = samples_name(file, request);
  if (!found)
    throw InputError("{} has no array {}; choose one with `array` from: {}", file.name(),
                     options.array.empty() ? "x or x_train" : options.array, listed(file.names()));
  const std::string x =
      request.test_part ? file.first_of({test_twin(*found)}).value_or(*found) : *found;
  const bool test_part = x != *found;
  const auto y = labels_name(file, x, test_part, request);
  const bool labels_needed =
      request.needs_labels() || (request.schema == nullptr && !options.label.empty());
  if (!y && labels_needed)
    throw InputError(
        "{} has no labels for {}: it takes an .npz with arrays x and y, `label none`, or `label` "
        "with one of: {}",
        file.name(), x, listed(file.names()));
  if (request.use == Use::measuring) {
    Rows rows = read_array_to_measure(file, x);
    if (y && y != x) add_labels_to_measure(file, *y, rows, options);
    note_unused(file, x, y.value_or(x), request);
    return rows;
  }

  const bool bytes = file.stored(x).exact_dtype() == DType::uint8;
  Rows rows{file.describe(x), file.read(x, bytes ? DType::uint8 : DType::float32)};
  rows.features = with_channels_last(rows.features, request, file.name());
  if (rows.features.shape().rank() == 2) {
    const bool narrowed = file.stored(x).exact_dtype() == DType::float64;
    centre_columns([&] { return file.read(x, DType::float64); }, narrowed, request, rows);
  }
  add_groups(file, test_part, request, rows);
  if (y) set_labels(rows, one_for_each_sample(file, *y, rows), request);
  if (y && request.starts_a_run()) note_unused(file, x, *y, request);
  rows.schema.array = options.array;
  rows.schema.label = options.label;
  return rows;
}

}  // namespace slender
