// exp-papers: all the other experiments as one grid, so that no core waits for the end of a part,
// and their reports as one page.
#include <fmt/ranges.h>

#include "models/papers/ansuini/paper.hpp"
#include "models/papers/catalog.hpp"
#include "models/report/claims.hpp"

namespace slender {
namespace {

constexpr const char* kPartLabel = "of_papers";

struct PaperPart {
  std::string name;
  std::string heading;
  Experiment experiment;
  std::string whole_preset;
  std::string short_preset;  // empty if a CPU leaves it out
};

// In the order of the page.
std::vector<PaperPart> parts_of_papers(const PretrainedOptions& pretrained = {}) {
  const auto ranks = std::make_shared<std::set<int>>(std::set{2, 4, 8, 16});
  const auto luminance = std::make_shared<std::optional<float>>();
  const auto networks = std::make_shared<PretrainedOptions>(pretrained);
  return {
      {"table1", "IDRR, Tables 1 and 3 and Figures 1 to 7", mlp_experiment(), "paper", "paper"},
      {"table2", "IDRR, Table 2", cnn_experiment(), "matched", "short"},
      {"table2-stated", "IDRR, Table 2 as the paper states it", cnn_experiment(), "paper", ""},
      {"table4", "IDRR, Table 4", ablation_experiment(), "paper", "paper"},
      {"table5", "IDRR, Table 5", bottleneck_experiment(), "paper", "paper"},
      {"pretrained", "Ansuini et al., Figures 2 to 5", id_pretrained_experiment(networks), "paper",
       "paper"},
      {"small-net", "Ansuini et al., Figure 6", id_mnist_experiment(luminance), "paper", "short"},
      {"rank", "In neither paper: accuracy against rank", rank_experiment(ranks), "full", "full"},
      {"vit", "In neither paper: a vision transformer", vit_experiment(), "full", "short"}};
}

// The paper's errors are those of torchvision's first weights, which the folder is taken to hold.
PretrainedOptions networks_in(const PapersOptions& given) {
  PretrainedOptions found{{}, given.images.empty() ? given.classes : given.images, {"vgg16"}};
  for (const auto& [architecture, reported] : ansuini_paper::kNetworks) {
    const std::filesystem::path file = given.weights / architecture / "model.safetensors";
    const bool is_wanted =
        given.networks.empty() || std::ranges::count(given.networks, architecture) > 0;
    if (is_wanted && !given.weights.empty() && exists(file))
      found.nets.push_back({architecture, file, reported.top5_error});
  }
  return found;
}

std::string preset_for(const PaperPart& part, const std::string& size) {
  if (size == "quick") return part.short_preset.empty() ? "" : "quick";
  return size == "paper" ? part.whole_preset : part.short_preset;
}

double minutes_on_two_cores(const std::vector<Job>& jobs) {
  double seconds = 0;
  for (const Job& job : jobs) seconds += job.likely_seconds();
  return seconds / 2 / 60;
}

Plan plan_papers(const ExperimentOptions& options, const PapersOptions& given) {
  const Console& console = options.context.console;
  const PretrainedOptions pretrained = networks_in(given);
  const bool has_networks = !pretrained.nets.empty() && !pretrained.images.empty();

  Plan plan;
  std::vector<std::string> times;
  for (const PaperPart& part : parts_of_papers(pretrained)) {
    const bool is_named = std::ranges::count(given.only, part.name) > 0;
    if (!given.only.empty() && !is_named) continue;
    ExperimentOptions own = options;
    own.preset = preset_for(part, options.preset);
    if (own.preset.empty() && is_named) throw InputError("{} takes `preset paper`", part.name);
    if (own.preset.empty()) continue;
    if (part.name == "pretrained" && !has_networks) {
      const char* lack =
          "Ansuini et al.'s Figures 2 to 5 need `weights`, and `classes` or `images`";
      if (is_named) throw InputError("{}", lack);
      console.note(fmt::format("{}, so they are left out.", lack));
      continue;
    }
    if (part.name == "pretrained")
      own.datasets =
          given.classes.empty() ? std::vector<std::string>() : std::vector{given.classes};
    if (part.name == "rank") own.datasets = options.datasets_or({"fashion-mnist", "mnist"});

    const Plan planned = part.experiment.plan(own);
    times.push_back(fmt::format("{} {:.0f}", part.name, minutes_on_two_cores(planned.jobs)));
    for (Job job : planned.jobs) {
      job.labels[kPartLabel] = part.name;
      job.reduction = planned.reduction;
      plan.jobs.push_back(job);
    }
  }
  console.say("From nothing, this takes about {:.0f} minutes on two recent cores: {}.",
              minutes_on_two_cores(plan.jobs), fmt::join(times, ", "));
  return plan;
}

StoredRuns runs_of(const PaperPart& part, const StoredRuns& all) {
  StoredRuns own;
  for (const Json& run : all) {
    if (run.value(kPartLabel, "") == part.name) own.push_back(run);
  }
  return own;
}

void add_part(const PaperPart& part, const StoredRuns& runs, Report& page) {
  Report report = part.experiment.report(runs);
  std::string notice = report.notice;
  const std::string reduction = runs.front().value("reduction", "");
  if (!reduction.empty()) {
    withhold_refutations(report);
    notice = fmt::format("Reduced: {}.{}{}", reduction, notice.empty() ? "" : " ", notice);
  }
  page.add_section(part.heading, notice);
  const auto add_marked = [&](auto block) {
    block.name = fmt::format("{}-{}", part.name, block.name);
    if (!reduction.empty()) block.caption += fmt::format(" Reduced: {}.", reduction);
    page.add(block);
  };
  for (const Report::Block& block : report.blocks) {
    if (const auto* table = std::get_if<Table>(&block)) add_marked(*table);
    if (const auto* figure = std::get_if<Figure>(&block)) add_marked(*figure);
  }
}

Report report_papers(const StoredRuns& all) {
  Report page{"Both papers, beside Slender's runs"};
  Table contents{"contents", "The parts of this page.", {"Part", "Shows", "Runs", "Size"}};
  Report parts;
  for (const PaperPart& part : parts_of_papers()) {
    const StoredRuns runs = runs_of(part, all);
    const std::string size = runs.empty() ? "not run" : runs.front().value("reduction", "in full");
    contents.rows.push_back({part.name, part.heading, std::to_string(runs.size()), size});
    if (!runs.empty()) add_part(part, runs, parts);
  }
  page.add(contents);
  const auto is_result = [](const Report::Block& block) {
    const auto* table = std::get_if<Table>(&block);
    return table == nullptr || !table->name.ends_with("each-run");
  };
  std::ranges::copy_if(parts.blocks, std::back_inserter(page.blocks), is_result);
  page.add_section("The single runs");
  std::ranges::remove_copy_if(parts.blocks, std::back_inserter(page.blocks), is_result);
  return page;
}

}  // namespace

std::vector<std::string> paper_parts() {
  std::vector<std::string> names;
  for (const PaperPart& part : parts_of_papers()) names.push_back(part.name);
  return names;
}

Experiment papers_experiment(const std::shared_ptr<const PapersOptions>& given) {
  return {
      .name = "exp-papers",
      .purpose = "Every experiment, and one page of their results. The short preset suits a CPU.",
      .plan = [given](const ExperimentOptions& options) { return plan_papers(options, *given); },
      .report = report_papers,
      .unused = {"methods"},
      .presets = {"paper", "short", "quick"}};
}

}  // namespace slender
