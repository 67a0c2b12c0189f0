// Builds a plan of training runs.
#pragma once

#include <map>
#include <mutex>

#include "models/grid/job.hpp"
#include "models/run/context.hpp"
#include "models/run/run.hpp"

namespace slender {

// What the user asked for. Where they did not say, each experiment has its own defaults.
struct ExperimentOptions {
  std::vector<std::string> datasets_or(const std::vector<std::string>& usual) const {
    return datasets.empty() ? usual : datasets;
  }
  std::vector<std::string> methods_or(const std::vector<std::string>& usual) const {
    return methods.empty() ? usual : methods;
  }
  bool quick() const { return preset == "quick"; }
  // Enough of a spec to load this data set with.
  RunSpec spec_for(const std::string& dataset) const;

  Context context{};
  Json given = Json::object();  // settings for every run, such as how its data is read
  std::vector<std::string> datasets{};
  std::vector<std::string> methods{};
  std::optional<int> seeds{};
  std::optional<int> epochs{};
  std::string preset{};
};

// Loads each data set when a run needs it, and keeps one copy for all the runs in flight.
class DatasetCache {
 public:
  explicit DatasetCache(Context context) : context_(std::move(context)) {}

  struct Facts {
    Json identity;  // for a job's settings
    Shape sample_shape;
    int training_samples;  // all that there are
    int classes;
  };

  // All three are safe to call from several threads.
  std::shared_ptr<const Dataset> load(const RunSpec& spec);
  Facts facts(const RunSpec& spec);
  Eq3Memo& eq3_memo(const RunSpec& spec);

  const Catalog& catalog() const { return context_.catalog; }

 private:
  struct Entry {
    std::weak_ptr<const Dataset> loaded;
    std::optional<Facts> facts;
  };
  Entry& entry_for(const RunSpec& spec);

  Context context_;
  std::recursive_mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, Eq3Memo> eq3_memos_;  // by the data's identity
  std::shared_ptr<const Dataset> latest_;     // or it would be dropped between one run and the next
};

// Further measurements of a trained network. They are stored beside its RunResult's fields.
struct Analysis {
  std::string name{};                   // part of the run's settings
  std::function<Json(Run&)> measure{};  // returns json_of() a struct
};

class TrainingPlan {
 public:
  // The quick preset trains for `quick_epochs` on `quick_samples`, and tests on as many at most.
  struct Protocol {
    std::string recipe;
    int quick_epochs;
    int quick_samples;
    bool needs_classes = true;
  };

  // Its runs may name whatever the context's catalog holds.
  explicit TrainingPlan(const Context& context);
  TrainingPlan(const ExperimentOptions& options, const Protocol& protocol);

  // How many to run; with the short preset, one. Fewer than the protocol's mark the plan as
  // reduced.
  int seeds(int full, int quick);
  void note_reduction(const std::string& text);

  // Settings for training on the whole of a data set, less a twelfth for validation. The quick
  // preset keeps its own sizes.
  Json on_all_of(const std::string& dataset);

  // Seeds 0 to seeds - 1 of a JSON object of settings. `labels` join dataset, model, method and
  // seed.
  void add(Json settings, int seeds, const Json& labels = Json::object(),
           const Analysis& analysis = {});

  Plan plan;
  std::shared_ptr<DatasetCache> datasets;

 private:
  ExperimentOptions options_;
  bool needs_classes_ = false;
};

}  // namespace slender
