// exp-mlp and exp-cnn: the seven methods on four data sets. Tables 1 to 3 and Figures 1 to 7.
#include "models/papers/catalog.hpp"
#include "models/papers/idrr/comparison_report.hpp"
#include "models/papers/idrr/paper.hpp"

namespace slender {
namespace {

Json test_geometry(Run& run) {
  return json_of(Geometry::of(outputs_for(run.net(), run.parts().test)));
}

// Table 2's accuracies take all of the two MNISTs. The others keep the sizes that it states.
bool is_matched_on_all_of(const std::string& dataset) {
  return dataset != "cifar10" && dataset != "synthetic";
}

Plan plan_comparison(const ExperimentOptions& options, const std::string& model) {
  // Together they take about 40 minutes of two cores.
  constexpr int kShortEpochsOnAll = 6;
  constexpr int kShortEpochs = 15;
  const bool cnn = model == "cnn";
  const bool is_short = options.preset == "short";
  TrainingPlan grid(
      options,
      {.recipe = "paper", .quick_epochs = cnn ? 5 : 25, .quick_samples = cnn ? 512 : 4'000});
  if (is_short && !options.epochs)
    grid.note_reduction(fmt::format("{} epochs on a whole training set and {} on a part",
                                    kShortEpochsOnAll, kShortEpochs));
  for (const std::string& dataset :
       options.datasets_or({"synthetic", "mnist", "fashion-mnist", "cifar10"})) {
    const int seeds = grid.seeds(dataset == "cifar10" ? 3 : 5, cnn ? 1 : 2);
    Json settings{{"dataset", dataset}, {"model", model}, {"init", cnn ? "pytorch" : "he"}};
    Json labels = Json::object();
    if (options.preset == "matched" || is_short) {
      if (is_matched_on_all_of(dataset)) settings.update(grid.on_all_of(dataset));
      settings["representation"] = "batchnorm-relu";
      labels["matched"] = true;
    }
    if (is_short)
      settings["epochs"] = is_matched_on_all_of(dataset) ? kShortEpochsOnAll : kShortEpochs;
    for (const std::string& method : options.methods_or(paper_methods())) {
      settings["method"] = method;
      grid.add(settings, seeds, labels, {"geometry", test_geometry});
    }
  }
  return grid.plan;
}

Report report_comparison(const Runs<ComparedRun>& runs, const std::string& model) {
  const Comparison comparison{runs, model == "cnn"};
  Report report{fmt::format("IDRR with the {}", comparison.cnn ? "CNN" : "MLP")};
  if (comparison.matched())
    report.notice =
        "Matched preset: more training images, and a batch norm in the representation layer. The "
        "paper states neither; they were found by matching one cell, Standard on Fashion-MNIST.";
  if (!comparison.cnn && comparison.he_weights()) report.notice = idrr_paper::kHeWeightsNotice;
  report.add_section(
      "Results",
      "Bukkapatnam, Patel and Batra's comparison, run again by Slender. A seed fixes the split and "
      "the initial weights for every method, so the tests are paired.");
  report.add(comparison.main_table());
  report.add(comparison.claims());
  report.add(comparison.significance_table());
  report.add(comparison.bound_table());

  report.add_section("Geometry");
  report.add(comparison.scatter_figure());
  report.add(comparison.spectrum_figure());
  report.add(comparison.rank_figure());

  report.add_section("Training",
                     "Test accuracy is logged for these figures only; no choice reads it. Training "
                     "accuracy is the mean over an epoch's batches, with dropout on.");
  for (const std::string& dataset : comparison.datasets())
    report.add(comparison.curves_figure(dataset));

  report.add_section("Where the paper is silent or disagrees with itself");
  report.add(comparison.choices_table());
  report.add(comparison.runs_table());
  return report;
}

Experiment comparison_of(const std::string& model, const std::string& table) {
  return {
      .name = "exp-" + model,
      .purpose = fmt::format("{} of the IDRR paper: seven methods on four data sets.", table),
      .plan = [model](const ExperimentOptions& options) { return plan_comparison(options, model); },
      .report = [model](const StoredRuns& runs) { return report_comparison(runs, model); },
      .settings = {"init"}};
}

}  // namespace

Experiment mlp_experiment() { return comparison_of("mlp", "Table 1"); }

Experiment cnn_experiment() {
  Experiment experiment = comparison_of("cnn", "Table 2");
  experiment.purpose +=
      " The matched preset departs from what the paper states, and was found by matching one cell. "
      "The short preset is that with one seed and few epochs.";
  experiment.presets.insert(experiment.presets.end(), {"matched", "short"});
  return experiment;
}

}  // namespace slender
