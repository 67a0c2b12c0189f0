// exp-ablation: Table 4's sweeps of lambda and the target rank, and two that the paper lacks.
#include <span>

#include "models/papers/catalog.hpp"
#include "models/papers/idrr/evidence.hpp"
#include "models/papers/idrr/paper.hpp"
#include "models/report/claims.hpp"
#include "models/report/presentation.hpp"

namespace slender {
namespace {

struct SweptRun : RunResult {
  static void fields(auto& self, auto field) {
    RunResult::fields(self, field);
    field("sweep", self.sweep);
    field("setting", self.setting);
  }

  std::string sweep;
  Json setting;  // a number or a name
};

Plan plan_ablation(const ExperimentOptions& options) {
  TrainingPlan grid(options, {.recipe = "paper", .quick_epochs = 25, .quick_samples = 4'000});
  const int seeds = grid.seeds(3, 3);
  const auto add = [&](const std::string& dataset, const std::string& method, const char* sweep,
                       const Json& setting, Json changes = Json::object()) {
    changes.update({{"dataset", dataset}, {"method", method}, {"init", "he"}});
    grid.add(changes, seeds, {{"sweep", sweep}, {"setting", setting}});
  };
  const std::vector<std::string> methods = options.methods_or({"idrr"});

  for (const std::string& dataset : options.datasets_or({"synthetic"})) {
    for (const std::string& method : methods) {
      if (options.context.catalog.spec({{"method", method}}).lambda == 0)
        throw InputError("`methods`: {} has no rank penalty to vary", method);
      for (const auto& [lambda, reported] : idrr_paper::kLambdas)
        add(dataset, method, "lambda", shortest(lambda), {{"lambda", shortest(lambda)}});
      for (const auto& [target, reported] : idrr_paper::kTargets)
        add(dataset, method, "target", target, {{"target-rank", target}});
    }
  }

  // On the synthetic set Eq. 3 is close to the cap, so these two sweeps need images as well.
  for (const std::string& dataset : options.datasets_or({"synthetic", "fashion-mnist"})) {
    add(dataset, "standard", "cap", "no penalty");
    add(dataset, methods.front(), "cap", "Eq. 3 uncapped", {{"target-rank", "eq3"}});
    add(dataset, methods.front(), "cap", "capped");
    for (const std::string& method : {std::string("standard"), methods.front()}) {
      for (const char* kind : {"linear", "relu"})
        add(dataset, method, "layer", kind, {{"representation", kind}});
      add(dataset, method, "layer", "batchnorm-relu");  // unnamed, so as to share the runs above
    }
  }
  return grid.plan;
}

// Adds a sweep's rows to Table 4, and its two panels to the figure.
void add_sweep(const Runs<SweptRun>& runs, const std::string& sweep,
               std::span<const idrr_paper::SweepPoint> points, Table& table, CellRuns& each,
               Figure& figure) {
  Panel accuracy{
      .title = "", .x_label = sweep, .y_label = "test accuracy, %", .log_x = sweep == "lambda"};
  Panel rank = accuracy;
  rank.y_label = "effective rank";
  const auto swept = runs.where(&SweptRun::sweep, sweep);
  for (const std::string& dataset : swept.distinct(&RunResult::dataset)) {
    for (const std::string& method : swept.distinct(&RunResult::method)) {
      const bool in_paper = dataset == "synthetic" && method == "idrr";
      const Series ours{fmt::format("{}, {}", method_title(method), dataset_title(dataset)),
                        Series::Style::marked, 4 + static_cast<int>(rank.series.size() / 2)};
      for (Panel* panel : {&accuracy, &rank})
        panel->series.insert(panel->series.end(), {{"the paper", Series::Style::dashed, 0}, ours});
      for (const auto& [setting, reported] : points) {
        const auto own = swept.where(&RunResult::dataset, dataset)
                             .where(&RunResult::method, method)
                             .where(&SweptRun::setting, shortest(setting));
        if (own.empty()) continue;
        const idrr_paper::Cell paper = in_paper ? reported : idrr_paper::Cell{};
        each.add({ours.name, sweep, fmt::format("{}", setting)}, own, paper);
        table.rows.push_back({ours.name, sweep, fmt::format("{}", setting),
                              accuracy_of(own).with_interval(), fixed(paper.accuracy),
                              rank_of(own).with_interval(), fixed(paper.rank), band_of(own)});
        accuracy.series.back().add(setting, accuracy_of(own).mean, accuracy_of(own).deviation);
        rank.series.back().add(setting, rank_of(own).mean, rank_of(own).deviation);
        accuracy.series.rbegin()[1].add(setting, paper.accuracy);
        rank.series.rbegin()[1].add(setting, paper.rank);
      }
    }
  }
  figure.panels.insert(figure.panels.end(), {accuracy, rank});
}

Table ablation_claims(const Runs<SweptRun>& all) {
  using Groups = std::vector<Runs<SweptRun>>;
  const auto runs = all.where(&RunResult::dataset, "synthetic").where(&RunResult::method, "idrr");
  const auto at = [&](const char* sweep, double setting) {
    return runs.where(&SweptRun::sweep, sweep).where(&SweptRun::setting, setting);
  };
  Groups targets;
  std::vector<double> accuracies;
  std::vector<double> ranks;
  for (const auto& point : idrr_paper::kTargets) {
    targets.push_back(at("target", point.setting));
    accuracies.push_back(accuracy_of(targets.back()).mean);
    ranks.push_back(rank_of(targets.back()).mean);
  }
  const auto [worst, best] = std::ranges::minmax(accuracies);
  const Groups lambdas{at("lambda", 0.05), at("lambda", 0.3)};
  const double loss = accuracy_of(lambdas[0]).mean - accuracy_of(lambdas[1]).mean;

  Claims claims;
  const auto judge = [&](const char* claim, const Groups& groups, bool held,
                         const std::string& evidence) {
    if (std::ranges::any_of(groups, [](const auto& group) { return group.empty(); }))
      return claims.add(claim, {});
    claims.add(claim, {resting_on(groups, {held, evidence})});
  };
  judge("Accuracy is stable across targets 4 to 25 (within the paper's own 1.5 points)", targets,
        best - worst <= 1.5, fmt::format("From {} to {}%", fixed(worst), fixed(best)));
  judge("The rank reached rises with the target", targets, std::ranges::is_sorted(ranks),
        fmt::format("From {} at target 4 to {} at 25", fixed(ranks.front()), fixed(ranks.back())));
  judge("A lambda above 0.1 costs accuracy (over 1 point)", lambdas, loss > 1,
        fmt::format("Going from 0.05 to 0.3 changes it by {:+.1f} points", -loss));
  return claims.table;
}

Table settings_table(const Runs<SweptRun>& runs, const std::string& name,
                     const std::string& caption, const std::string& setting_title) {
  Table table{name, caption, {"Data set", setting_title, "Method", "Accuracy", "Rank", "Band"}};
  for (const std::string& dataset : runs.distinct(&RunResult::dataset)) {
    for (const Json& setting : runs.distinct(&SweptRun::setting)) {
      const auto group =
          runs.where(&RunResult::dataset, dataset).where(&SweptRun::setting, setting);
      for (const std::string& method : group.distinct(&RunResult::method)) {
        const auto own = group.where(&RunResult::method, method);
        table.rows.push_back({dataset_title(dataset), kinds::text_of(setting), method_title(method),
                              accuracy_of(own).with_interval(), rank_of(own).with_interval(),
                              band_of(own)});
      }
    }
  }
  return table;
}

Report report_ablation(const Runs<SweptRun>& runs) {
  Report report{"IDRR's ablations"};
  if (!runs.empty() && runs.front().init == "he")
    report.notice =
        "The paper does not state its initial weights. These runs start from He's (--init he), "
        "since only from those does the rank fall as it does over the three smallest lambdas.";
  report.add_section(
      "Lambda and the target rank",
      "The paper's synthetic generator is unpublished, so its numbers compare in kind only. The "
      "sweep of lambda uses the default target, and that of the target the method's own lambda.");
  Table table{"table4",
              "Table 4. Test accuracy in percent and effective rank, with their 95% intervals.",
              {"Runs", "Sweep", "Value", "Accuracy", "Paper", "Rank", "Paper's rank", "Band"}};
  Figure figure{"ablation",
                "Accuracy and rank along both sweeps, with one standard deviation of the seeds.",
                2};
  CellRuns each({"Runs", "Sweep", "Value"});
  add_sweep(runs, "lambda", idrr_paper::kLambdas, table, each, figure);
  add_sweep(runs, "target", idrr_paper::kTargets, table, each, figure);
  report.add(table);
  report.add(ablation_claims(runs));
  report.add(figure);

  report.add_section("Two sweeps that the paper lacks",
                     "It says that Eq. 3 gives targets of 11 to 16, and does not say what the "
                     "MLP's representation layer is.");
  report.add(settings_table(runs.where(&SweptRun::sweep, "cap"), "eq3",
                            "Eq. 3 as written, and capped at max(15, classes - 1).", "Target"));
  report.add(settings_table(runs.where(&SweptRun::sweep, "layer"), "layers",
                            "Three kinds of representation layer. The paper's Standard has rank "
                            "50.6 on its synthetic set and 52.3 on Fashion-MNIST.",
                            "After the linear layer"));
  report.add(each.table);
  return report;
}

}  // namespace

Experiment ablation_experiment() {
  return {.name = "exp-ablation",
          .purpose =
              "Table 4 of the IDRR paper, Eq. 3 uncapped, and three kinds of representation layer.",
          .plan = plan_ablation,
          .report = report_ablation,
          .settings = {"init"}};
}

}  // namespace slender
