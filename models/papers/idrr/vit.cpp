// exp-vit: the paper leaves transformers as future work. This asks its question of a small ViT, and
// shows how far below the representation the penalty reaches.
#include "models/analysis/profile.hpp"
#include "models/papers/catalog.hpp"
#include "models/papers/idrr/evidence.hpp"
#include "models/report/presentation.hpp"

namespace slender {
namespace {

struct VitRun : RunResult {
  static void fields(auto& self, auto field) {
    RunResult::fields(self, field);
    field("layers", self.layers);
  }

  Profile layers;
};

Json profile_of_vit(Run& run) {
  return {{"layers", json_of(profile_layers(run.net(), run.parts().test, {.plain = true}))}};
}

Plan plan_vit(const ExperimentOptions& options) {
  TrainingPlan grid(options, {.recipe = "practical", .quick_epochs = 10, .quick_samples = 2'000});
  const int seeds = grid.seeds(kLeastSeeds, 1);
  for (const std::string& dataset : options.datasets_or({"fashion-mnist", "mnist"})) {
    for (const char* method : {"standard", "dropout", "idrr+dropout", "idrr-hold"}) {
      grid.add({{"dataset", dataset}, {"model", "vit"}, {"method", method}}, seeds, Json::object(),
               {"profile", profile_of_vit});
    }
  }
  return grid.plan;
}

// One data set's runs, a method at a time.
std::vector<Runs<VitRun>> by_method(const Runs<VitRun>& runs, const std::string& dataset) {
  const Runs<VitRun> own = runs.where(&RunResult::dataset, dataset);
  std::vector<Runs<VitRun>> cells;
  for (const std::string& method : own.distinct(&RunResult::method))
    cells.push_back(own.where(&RunResult::method, method));
  return cells;
}

Table vit_results(const Runs<VitRun>& runs) {
  Table table{
      "vit",
      "The ViT's test accuracy in percent and its representation's effective rank, with 95% "
      "intervals.",
      {"Data set", "Method", "Accuracy", "Rank", "Band", "Seeds"}};
  for (const std::string& dataset : runs.distinct(&RunResult::dataset)) {
    for (const Runs<VitRun>& cell : by_method(runs, dataset)) {
      table.rows.push_back({dataset_title(dataset), method_title(cell.front().method),
                            accuracy_of(cell).with_interval(), rank_of(cell).with_interval(),
                            band_of(cell), std::to_string(cell.size())});
    }
  }
  return table;
}

// A table and a figure of one measure at every layer. A block's 16 tokens count as one row.
void add_by_layer(Report& report, const Runs<VitRun>& runs, const std::string& name,
                  const std::string& title, double Measures::*measure) {
  const std::string caption = title + " of the test images at each layer, as a mean over seeds.";
  std::vector<std::string> layers;
  for (const Layer& layer : runs.front().layers) layers.push_back(layer.name);
  Table table{name, caption, {"Data set", "Method"}};
  table.header.insert(table.header.end(), layers.begin(), layers.end());
  Figure figure{name + "-by-layer", caption, 2};

  for (const std::string& dataset : runs.distinct(&RunResult::dataset)) {
    Panel panel{
        .title = dataset_title(dataset), .x_label = "", .y_label = title, .x_names = layers};
    for (const Runs<VitRun>& cell : by_method(runs, dataset)) {
      std::vector<std::string> row{panel.title, method_title(cell.front().method)};
      Series curve = method_series(cell.front().method, Series::Style::marked);
      for (std::size_t i = 0; i < layers.size(); ++i) {
        const Summary at_layer(
            cell.numbers([&](const VitRun& run) { return run.layers.at(i).*measure; }));
        row.push_back(fixed(at_layer.mean));
        curve.add(static_cast<double>(i), at_layer.mean, at_layer.deviation);
      }
      table.rows.push_back(row);
      panel.series.push_back(curve);
    }
    figure.panels.push_back(panel);
  }
  report.add(table);
  report.add(figure);
}

Report report_vit(const Runs<VitRun>& runs) {
  Report report{"IDRR with a vision transformer"};
  report.add_section("Results",
                     "The paper has no transformer, so there is nothing of its own to set beside "
                     "these. All four methods follow the practical recipe.");
  report.add(vit_results(runs));
  if (runs.empty()) return report;
  report.add_section("Layer by layer");
  add_by_layer(report, runs, "dimension", "Intrinsic dimension (TwoNN)", &Measures::twonn);
  add_by_layer(report, runs, "rank", "Effective rank", &Measures::erank);
  CellRuns each({"Data set", "Method"});
  for (const VitRun& run : runs)
    each.add({dataset_title(run.dataset), method_title(run.method)}, std::vector{run});
  report.add(each.table);
  return report;
}

}  // namespace

Experiment vit_experiment() {
  return {.name = "exp-vit",
          .purpose = "IDRR with a vision transformer, and the dimension of each of its blocks.",
          .plan = plan_vit,
          .report = report_vit,
          .unused = {"methods"},
          .presets = {"full", "quick", "short"}};
}

}  // namespace slender
