#include "models/grid/training_plan.hpp"

#include <set>

namespace slender {
namespace {

// In milliseconds on one core, roughly, with the step's share of the evaluations.
double step_cost(const RunSpec& spec, const Shape& sample, bool convolves) {
  const bool large = spec.net_spec(sample, 2).large();
  const double passes = spec.jacobian > 0 ? 2 : 1;
  const double dense = 0.25 + static_cast<double>(sample.count()) * (large ? 1.7e-3 : 0.8e-3);
  const double rank = spec.lambda > 0 ? (large ? 0.5 : 0.15) : 0;
  if (spec.model == "vit") return passes * 12 + rank;
  return passes * (convolves ? (large ? 240 : 52) : dense) + rank;
}

// Nothing in them may depend on the machine, so the data goes by its hash and not by its path.
Json deciding_settings(const RunSpec& spec, const Json& data_identity) {
  Json settings = spec.json();
  for (const RunSpec::Setting& setting : spec.settings()) {
    const bool is_local = setting.group == Group::device || setting.group == Group::sources;
    if (is_local || setting.name == "dataset" || setting.name == "test")
      settings.erase(setting.name);
  }
  settings.update(data_identity);
  return settings;
}

}  // namespace

RunSpec ExperimentOptions::spec_for(const std::string& dataset) const {
  RunSpec spec;
  spec.patch(given);
  spec.dataset = dataset;
  return spec;
}

DatasetCache::Entry& DatasetCache::entry_for(const RunSpec& spec) {
  if (catalog().datasets.contains(spec.dataset)) return entries_[to_text(spec.json())];
  // Of the settings of the data, only these are known to apply after it is loaded.
  const std::set<std::string> of_the_split{"train-size", "val-size", "test-size", "max-samples",
                                           "split",      "scaling",  "augment"};
  Json read_by = Json::array();
  for (const RunSpec::Setting& setting : spec.settings()) {
    const bool of_the_data = setting.group == Group::data || setting.group == Group::reading;
    if (of_the_data && !of_the_split.contains(setting.name)) read_by.push_back(setting.get(spec));
  }
  if (spec.dataset == "synthetic") read_by.push_back({spec.seed, spec.model});
  return entries_[to_text(read_by)];
}

std::shared_ptr<const Dataset> DatasetCache::load(const RunSpec& spec) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entry_for(spec);
  if (auto loaded = entry.loaded.lock()) return loaded;
  latest_.reset();
  const auto loaded = std::make_shared<const Dataset>(context_.load(spec));
  // The same files are split in another way when they are given by their path.
  const Json identity{{"data_sha256", loaded->sha256()}, {"every_row", loaded->every_row}};
  if (entry.facts && entry.facts->identity != identity)
    throw std::runtime_error(fmt::format("{} changed while the experiment ran", loaded->origin));
  entry = {loaded,
           Facts{identity, loaded->train.sample_shape(), loaded->train.count(), loaded->classes}};
  return latest_ = loaded;
}

DatasetCache::Facts DatasetCache::facts(const RunSpec& spec) {
  const std::scoped_lock lock(mutex_);
  if (!entry_for(spec).facts) load(spec);
  return *entry_for(spec).facts;
}

Eq3Memo& DatasetCache::eq3_memo(const RunSpec& spec) {
  const std::scoped_lock lock(mutex_);
  return eq3_memos_[to_text(facts(spec).identity)];
}

TrainingPlan::TrainingPlan(const Context& context)
    : datasets(std::make_shared<DatasetCache>(context)) {}

TrainingPlan::TrainingPlan(const ExperimentOptions& options, const Protocol& protocol)
    : datasets(std::make_shared<DatasetCache>(options.context)),
      options_(options),
      needs_classes_(protocol.needs_classes) {
  Json& common = options_.given;
  common["recipe"] = protocol.recipe;
  const int usual_epochs = datasets->catalog().spec(common).epochs;
  if (options.quick()) {
    note_reduction("quick preset");
    if (!common.contains("train-size"))
      note_reduction(fmt::format("at most {} training samples", protocol.quick_samples));
    common.update({{"epochs", protocol.quick_epochs}, {"max-samples", protocol.quick_samples}});
  }
  if (options.epochs) common["epochs"] = *options.epochs;
  if (const int epochs = common.value("epochs", usual_epochs); epochs != usual_epochs)
    note_reduction(fmt::format("{} epochs instead of {}", epochs, usual_epochs));
}

void TrainingPlan::note_reduction(const std::string& text) {
  if (plan.reduction.find(text) == std::string::npos)
    plan.reduction += (plan.reduction.empty() ? "" : ", ") + text;
}

int TrainingPlan::seeds(int full, int quick) {
  const std::optional<int> asked =
      options_.preset == "short" ? options_.seeds.value_or(1) : options_.seeds;
  const int count = asked.value_or(options_.quick() ? quick : full);
  if (asked && count < full) note_reduction(fmt::format("{} seed{}", count, count == 1 ? "" : "s"));
  return count;
}

Json TrainingPlan::on_all_of(const std::string& dataset) {
  const std::shared_ptr<const Dataset> data = datasets->load(options_.spec_for(dataset));
  if (data->every_row || options_.quick()) return {{"dataset", dataset}};
  const int validation = std::max(data->train.count() / 12, 1);
  return {{"dataset", dataset},
          {"train-size", data->train.count() - validation},
          {"val-size", validation},
          {"test-size", data->test.count()}};
}

void TrainingPlan::add(Json settings, int seeds, const Json& labels, const Analysis& analysis) {
  settings.update(options_.given);
  for (int seed = 0; seed < seeds; ++seed) {
    settings["seed"] = seed;
    const RunSpec spec = datasets->catalog().spec(settings);
    const DatasetCache::Facts facts = datasets->facts(spec);
    const bool takes_images = datasets->catalog().models[spec.model].takes_images;
    if (takes_images && facts.sample_shape.rank() != 3)
      throw InputError("{} holds no images, which the {} takes", spec.dataset, spec.model);
    if (needs_classes_ && facts.classes == 0)
      throw InputError("{} has no classes, and this experiment compares accuracies", spec.dataset);
    const int wanted = spec.train_size.value_or(spec.max_samples.value_or(kProtocolSizes.train));
    const int steps = std::max(
        std::min(wanted, facts.training_samples) / spec.batch_size.value_or(128), spec.epoch_steps);

    const auto train = [=, from = datasets](const JobSite& site) {
      const std::shared_ptr<const Dataset> dataset = from->load(spec);
      RunSpec on_site = spec;
      on_site.precision = site.precision;
      Run run(on_site, *dataset, site.device, from->catalog(), Run::TestCurve::logged,
              &from->eq3_memo(spec));
      site.train(run.trainer());
      Json result = json_of(run.finish());
      if (analysis.measure) result.update(analysis.measure(run));
      return result;
    };
    Job job{.labels = {{"dataset", spec.dataset},
                       {"model", spec.model},
                       {"method", spec.method},
                       {"seed", seed}},
            .settings = deciding_settings(spec, facts.identity),
            .likely_epochs = std::min(spec.epochs, 45),  // early stopping's usual end
            .epoch_cost = step_cost(spec, facts.sample_shape, takes_images) * steps,
            .run = train};
    job.labels.update(labels);
    job.settings["analysis"] = analysis.name;
    for (const Job& other : plan.jobs) {
      if (other.labels == job.labels && other.settings != job.settings)
        throw InputError("two runs of {} have different settings; give labels to tell them apart",
                         spec.method);
    }
    plan.jobs.push_back(std::move(job));
  }
}

}  // namespace slender
