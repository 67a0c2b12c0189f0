// The parts of exp-mlp's and exp-cnn's report.
#pragma once

#include "models/papers/idrr/evidence.hpp"
#include "models/report/presentation.hpp"

namespace slender {

struct ComparedRun : RunResult {
  static void fields(auto& self, auto field) {
    RunResult::fields(self, field);
    Geometry::fields(self.geometry, field);
    field("matched", self.matched);
  }

  Geometry geometry;
  bool matched = false;  // whether it is of that preset
};

struct PairedTest {
  double gain;  // ours, in points
  double p;     // NaN with fewer than two pairs
  int pairs;
};
// Of test accuracy, over the seeds that both have.
PairedTest paired_test(const Runs<ComparedRun>& ours, const Runs<ComparedRun>& theirs);

struct Comparison {
  bool matched() const { return !runs.empty() && runs.front().matched; }
  bool he_weights() const { return !runs.empty() && runs.front().init == "he"; }
  std::vector<std::string> datasets() const { return runs.distinct(&RunResult::dataset); }
  std::vector<std::string> methods() const { return runs.distinct(&RunResult::method); }
  Runs<ComparedRun> cell(const std::string& dataset, const std::string& method) const {
    return runs.where(&RunResult::dataset, dataset).where(&RunResult::method, method);
  }

  // comparison_tables.cpp
  idrr_paper::Cell papers_cell(const std::string& dataset, const std::string& method) const;
  Table main_table() const;
  Table runs_table() const;
  Table significance_table() const;
  Table bound_table() const;
  Table choices_table() const;
  // comparison_claims.cpp
  Table claims() const;
  // comparison_figures.cpp
  Figure scatter_figure() const;
  Figure spectrum_figure() const;
  Figure rank_figure() const;
  Figure curves_figure(const std::string& dataset) const;

  const Runs<ComparedRun>& runs;
  bool cnn;
};

}  // namespace slender
