// A user's samples, from a table, an array file or a folder of images. docs/inputs.md has the
// rules.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "data/files/input_file.hpp"
#include "data/rows/schema.hpp"
#include "engine/tensor.hpp"

namespace slender {

using RowNumbers = std::vector<std::int32_t>;

// What the samples' labels are taken for.
enum class Labels {
  by_values,  // classes or a measured quantity, whichever they look like
  classes,
  quantity,
  optional,  // training does without them, but classes are kept to colour its plots
  none,      // no column or array is the label
};

// The user's say in how a file is read. Whatever is left open is worked out, or asked for.
struct ReadOptions {
  void note(const std::string& text) const {
    if (on_note) on_note(text);
  }

  std::string label{};                 // a column's name or its number from 1, or an array's name
  std::vector<std::string> columns{};  // the features, in this order: names, numbers, or as in 2-9
  std::optional<bool> header{};
  char decimal = '\0';
  std::string array{};  // which of an .npz or safetensors file's
  std::optional<int> image_size{};
  // Hears of what was left out or assumed.
  std::function<void(const std::string&)> on_note{};
  std::string group{};         // like `label`; it fills Rows::groups, and is no feature
  bool force_classes = false;  // takes each label for a class, however doubtful
  bool ignore_exif = false;    // leaves a photo as it is stored, and not upright
  Labels labels = Labels::by_values;
  std::vector<std::string> categorical{};  // like `columns`; they are categories whatever they hold
  std::vector<std::string> drop{};         // likewise; they are left out
  // Hears the plan of a table's columns, in place of a note for each that is left out.
  std::function<void(const std::string&)> on_plan{};
  bool refuses_new_categories = false;  // if most of a column's are new to the schema
  int threads = 0;                      // that read photos and tables; 0 is one for each core
};

enum class Use {
  training,   // labels are required, unless the options say otherwise
  applying,   // labels are read if they are there
  measuring,  // likewise; values keep their precision, and rows with gaps are left out
};

// How the values stood in the file, and so how they were rounded.
struct Storage {
  enum class Type { integers, float16, bfloat16, float32, float64, text };

  void take_finest(const Storage& other) {
    decimals = std::max(decimals, other.decimals);
    digits = std::max(digits, other.digits);
  }

  Type type = Type::integers;
  // Of text: the most that any value shows. 0.0120 and 1.20e-2 have 4 decimals and 3 digits.
  int decimals = 0;
  int digits = 0;
};

// When each row happened, by a table's column of dates or Unix times.
struct Timeline {
  // A gap takes the time of the row before it.
  static Timeline of(std::string column, std::vector<double> times);

  std::string column{};
  std::vector<double> times{};  // empty if there is no such column
  bool in_order = false;        // oldest or newest first, over at least ten different times
};

struct Rows {
  int count() const { return features.shape()[0]; }
  // With -1 for each sample if there are none.
  std::vector<std::int32_t> labels_or_none() const {
    return labels.empty() ? std::vector<std::int32_t>(count(), -1) : labels;
  }

  std::string origin;
  // On the CPU. Images have their channels last, unless they are only measured. A gap is NaN.
  // A column of categories is one column here; see Encoding.
  Tensor features;
  std::vector<std::int32_t> labels{};  // into schema.classes; empty if there are none
  Schema schema{};
  std::vector<std::string> files{};    // of an image folder
  std::vector<std::int32_t> groups{};  // into group_names; empty if none were asked for
  std::vector<std::string> group_names{};
  int incomplete = 0;             // rows that were left out of a measurement for their gaps
  Storage storage{};              // of what is measured
  std::vector<double> targets{};  // in place of `labels`, if those are a measured quantity
  RowNumbers file_rows{};         // where each row stood, if any were left out
  Timeline timeline{};
};

// Leaves out all other rows. `kept` is in order, and the labels are not set yet.
void keep_rows(Rows& rows, const RowNumbers& kept);

struct RowsRequest {
  bool starts_a_run() const { return use == Use::training && schema == nullptr; }
  bool needs_labels() const {
    const bool does_without = options.labels == Labels::optional || options.labels == Labels::none;
    return use == Use::training && !does_without;
  }

  std::filesystem::path path;  // may be a pipe, or - for standard input
  Use use;
  ReadOptions options{};
  // read_rows_like sets these three.
  std::optional<Shape> sample{};  // what a trained network takes
  bool test_part = false;         // x_test rather than x_train, in a file that has both
  const Schema* schema = nullptr;
};

Rows read_rows(const RowsRequest& request);
// The same, where the request's file is open already. A pipe can be opened only once.
Rows read_rows(const InputFile& file, const RowsRequest& request);

}  // namespace slender
