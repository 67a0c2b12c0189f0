// Where a run's training samples lay. A network answers confidently wherever it is asked, so new
// samples are compared with this first. docs/command-line.md has the rules.
#pragma once

#include "data/dataset.hpp"
#include "data/json/json_fields.hpp"

namespace slender {

// Of a table's column, or of all the pixels of images. The values are in the user's own units.
struct ValueRange {
  static void fields(auto& self, auto field) {
    field("column", self.column);
    field("least", self.least);
    field("most", self.most);
    field("far_below", self.far_below);
    field("far_above", self.far_above);
    field("tiny", self.tiny);
    field("nearest_zero", self.nearest_zero);
  }

  int column = 0;  // among those that the run uses
  double least = 0;
  double most = 0;
  double far_below = 0;
  double far_above = 0;
  double tiny = 0;          // few training samples lie in the sliver between this size and 0
  double nearest_zero = 0;  // the size of the smallest one
};

struct TrainingRange {
  // The new samples that are out of place in one column.
  struct Strays {
    bool are_most;
    std::string description;
  };

  // `samples` and `features` are on the CPU, and unscaled.
  static TrainingRange of(const Samples& samples, const RowNumbers& rows, const Schema& schema);
  // Of the column that has the most.
  std::optional<Strays> strays_in(const Tensor& features, const Schema& schema,
                                  int threads = 1) const;
  // Refuses samples of which most are strays. If only a few are, it returns a note.
  std::string check(const Tensor& features, const Schema& schema, std::string_view origin,
                    int threads = 1) const;

  static void fields(auto& self, auto field) {
    field("samples", self.samples);
    field("columns", self.columns);
  }

  int samples = 0;
  // None for categories or dates, or for a column that hardly varies.
  std::vector<ValueRange> columns;
};

}  // namespace slender
