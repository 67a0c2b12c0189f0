// A grid is a list of independent jobs.
#pragma once

#include <filesystem>

#include "engine/io/json.hpp"
#include "models/training/trainer.hpp"

namespace slender {

// Where a job runs.
struct JobSite {
  // Trains to the end and restores the kept epoch. A checkpoint now and then lets a killed grid go
  // on with a long run where it was.
  void train(Trainer& trainer) const;

  Device device;
  std::filesystem::path checkpoint;
  std::function<void()> tick;  // train() calls it after each epoch; other work may too
  std::chrono::seconds checkpoint_interval{60};
  std::string precision{};  // the grid's setting
};

struct Job {
  double likely_seconds() const { return likely_epochs * epoch_cost / 1000; }

  // What the report finds it by: dataset, model, method, seed, and any more.
  Json labels;
  // All that decides the result. Jobs with equal settings are run once.
  Json settings;
  // For the estimate of the time: how many epochs are likely, and the milliseconds that each
  // takes on one Zen 5 core. Only the ratios between jobs need be right on another machine.
  int likely_epochs;
  double epoch_cost;
  // Returns json_of() its typed result, to be stored.
  std::function<Json(const JobSite&)> run;
  // As the plan's, for a plan in which only some jobs fall short. The report gets it with the run.
  std::string reduction{};
};

struct Plan {
  std::vector<Job> jobs;
  // How it falls short of the full protocol. This is printed wherever its numbers appear.
  std::string reduction{};
};

}  // namespace slender
