// What the two experiments store, and the reports that are made of it.
#pragma once

#include "models/analysis/profile.hpp"
#include "models/grid/runs.hpp"
#include "models/report/report.hpp"

namespace slender {

// TwoNN of the input at one luminance, from 200, 600 and 2,000 images.
struct AtLuminance {
  static void fields(auto& self, auto field) {
    field("luminance", self.luminance);
    field("twonn", self.twonn);
  }

  float luminance = 0;
  std::vector<double> twonn{};
};

// A job fills in what it measures.
struct Profiled {
  static void fields(auto& self, auto field) {
    field("train_accuracy", self.train_accuracy);
    field("test_accuracy", self.test_accuracy);
    field("top5_error", self.top5_error);
    field("layers", self.layers);
    field("sweep", self.sweep);
  }

  std::optional<double> train_accuracy{};
  std::optional<double> test_accuracy{};
  std::optional<double> top5_error{};
  Profile layers{};
  std::vector<AtLuminance> sweep{};
};

// With the job's labels.
struct ProfiledRun : Profiled {
  static void fields(auto& self, auto field) {
    Profiled::fields(self, field);
    field("dataset", self.dataset);
    field("model", self.model);
    field("method", self.method);
    field("seed", self.seed);
    field("luminance", self.luminance);
  }

  const Layer& last_hidden() const { return layers.at(layers.size() - 2); }

  std::string dataset;
  std::string model;
  std::string method;
  int seed = 0;
  float luminance = 0;
};

using ProfiledRuns = Runs<ProfiledRun>;

// The paper's TwoNN at each of the run's layers; NaN where it has none for such a run.
std::vector<double> papers_profile(const ProfiledRun& run);
// A row for each run, class and layer. The manual's tables are made from these.
Table each_profile(const ProfiledRuns& runs);

Report id_mnist_report(const ProfiledRuns& all);
Report id_pretrained_report(const ProfiledRuns& runs);

}  // namespace slender
