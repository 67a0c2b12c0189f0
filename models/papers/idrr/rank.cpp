// exp-rank: accuracy against rank on any data set, for four ways to a representation of rank R.
#include <fmt/ranges.h>

#include "models/papers/catalog.hpp"
#include "models/papers/idrr/evidence.hpp"
#include "models/report/presentation.hpp"

namespace slender {
namespace {

// Scores on the top principal components of the training representations.
struct OnComponents {
  static void fields(auto& self, auto field) {
    field("truncation", self.on_test);
    field("val_truncation", self.on_validation);
  }

  std::vector<Truncation> on_test;
  std::vector<Truncation> on_validation;
};

struct RankedRun : RunResult, OnComponents {
  static void fields(auto& self, auto field) {
    RunResult::fields(self, field);
    OnComponents::fields(self, field);
    field("approach", self.approach);
    field("rank", self.rank);
  }

  // NaN if the representation has fewer components than that.
  Truncation at_own_rank(const std::vector<Truncation>& all) const {
    const auto found = std::ranges::find(all, rank, &Truncation::rank);
    return found != all.end() ? *found : Truncation{rank, NAN, NAN};
  }
  double head_on_top() const { return at_own_rank(on_test).accuracy; }
  double neighbours_on_top() const { return at_own_rank(on_test).knn_accuracy; }
  double validation_on_top() const { return at_own_rank(on_validation).accuracy; }

  std::string approach;
  int rank = 0;  // that was asked for
};

Analysis on_components(const std::vector<int>& ranks) {
  const auto measure = [ranks](Run& run) {
    const Part known = run.parts().train.first(20'000);  // the search for neighbours is quadratic
    return json_of(
        OnComponents{truncations(run.net(), run.task(), known, run.parts().test, ranks),
                     truncations(run.net(), run.task(), known, run.parts().validation, ranks)});
  };
  return {fmt::format("top {}", fmt::join(ranks, " ")), measure};
}

Plan plan_ranks(const ExperimentOptions& options, const std::vector<int>& ranks) {
  TrainingPlan grid(
      options,
      {.recipe = "practical", .quick_epochs = 20, .quick_samples = 4'000, .needs_classes = false});
  const int seeds = grid.seeds(kLeastSeeds, kLeastSeeds);
  for (const std::string& dataset : options.datasets_or({"fashion-mnist"})) {
    for (const int rank : ranks) {
      const auto add = [&](const char* approach, Json settings, const std::vector<int>& measured) {
        settings["dataset"] = dataset;
        grid.add(settings, seeds, {{"approach", approach}, {"rank", rank}},
                 on_components(measured));
      };
      add("IDRR-Hold", {{"method", "idrr-hold"}, {"target-rank", rank}}, {rank});
      add("The paper's loss", {{"method", "idrr+dropout"}, {"target-rank", rank}}, {rank});
      add("Bottleneck",
          {{"method", "dropout"}, {"representation", "linear"}, {"representation-width", rank}},
          {rank});
      add("Dropout, then PCA", {{"method", "dropout"}}, ranks);  // one run serves every rank
    }
  }
  return grid.plan;
}

Summary summary_of(const Runs<RankedRun>& runs, auto field) { return Summary(runs.numbers(field)); }

// The runs of each rank and approach, the lowest rank first.
std::vector<Runs<RankedRun>> cells_of(const Runs<RankedRun>& runs) {
  std::vector<int> ranks = runs.distinct(&RankedRun::rank);
  std::ranges::sort(ranks);
  std::vector<Runs<RankedRun>> cells;
  for (const int rank : ranks) {
    const auto of_rank = runs.where(&RankedRun::rank, rank);
    for (const std::string& approach : of_rank.distinct(&RankedRun::approach))
      cells.push_back(of_rank.where(&RankedRun::approach, approach));
  }
  return cells;
}

// The larger of the spread between seeds, and the standard error of an accuracy or of an R² on so
// many samples.
double noise_of(const Runs<RankedRun>& cell) {
  const Summary validation = summary_of(cell, &RankedRun::validation_on_top);
  const double samples = cell.front().val_size;
  if (std::isnan(cell.front().test_accuracy)) {
    const double r2 = std::max(validation.mean / 100, 0.0);
    return std::fmax(validation.deviation, 100 * 2 * (1 - r2) * std::sqrt(r2 / samples));
  }
  // One more right and one more wrong answer keep the error from vanishing at 100%.
  const double share = (validation.mean / 100 * samples + 1) / (samples + 2);
  return std::fmax(validation.deviation, 100 * std::sqrt(share * (1 - share) / samples));
}

// This choice never reads the test part.
void add_lowest_ranks(const Runs<RankedRun>& runs, Table& table) {
  const auto validation = [](const Runs<RankedRun>& cell) {
    return summary_of(cell, &RankedRun::validation_on_top).mean;
  };
  std::vector<Runs<RankedRun>> cells = cells_of(runs);
  std::erase_if(cells, [&](const Runs<RankedRun>& cell) { return std::isnan(validation(cell)); });
  if (cells.empty()) return;
  const Runs<RankedRun> best = std::ranges::max(cells, {}, validation);
  const double enough = validation(best) - noise_of(best);

  for (const std::string& approach : runs.distinct(&RankedRun::approach)) {
    bool decided = std::ssize(best) >= kLeastSeeds;
    Runs<RankedRun> chosen;
    for (const Runs<RankedRun>& cell : cells) {
      if (cell.front().approach != approach || !chosen.empty()) continue;
      decided = decided && std::ssize(cell) >= kLeastSeeds;
      if (validation(cell) >= enough) chosen = cell;
    }
    const std::string lowest = chosen.empty() ? "none" : std::to_string(chosen.front().rank);
    table.rows.push_back({dataset_title(runs.front().dataset), approach,
                          decided ? lowest : fmt::format("Undecided ({} so far)", lowest),
                          fixed(validation(chosen)), fixed(validation(best)), fixed(noise_of(best)),
                          chosen.empty() ? fixed(NAN) : kept_epochs(chosen)});
  }
}

void add_accuracies(const Runs<RankedRun>& runs, Table& table) {
  for (const Runs<RankedRun>& cell : cells_of(runs)) {
    const RankedRun& first = cell.front();
    table.rows.push_back({dataset_title(first.dataset), std::to_string(first.rank), first.approach,
                          fmt::format("{:.2f}", fmt::join(cell.each(&RunResult::erank), ", ")),
                          summary_of(cell, &Scores::points).with_interval(),
                          summary_of(cell, &RunResult::balanced_accuracy).with_interval(),
                          summary_of(cell, &RankedRun::head_on_top).with_interval(),
                          summary_of(cell, &RankedRun::neighbours_on_top).with_interval(),
                          summary_of(cell, &RankedRun::validation_on_top).with_interval()});
  }
}

Table each_ranked_run(const Runs<RankedRun>& runs) {
  Table table{"each-run",
              "The runs behind the means.",
              {"Data set", "R", "Approach", "Seed", "Rank", "Head", "Neighbours on R"}};
  for (const RankedRun& run : runs)
    table.rows.push_back({dataset_title(run.dataset), std::to_string(run.rank), run.approach,
                          std::to_string(run.seed), fixed(run.erank, 2), fixed(run.points(), 2),
                          fixed(run.neighbours_on_top(), 2)});
  return table;
}

Figure ranks_figure(const Runs<RankedRun>& runs, const std::string& name) {
  const std::vector<std::string> approaches = runs.distinct(&RankedRun::approach);
  std::vector<int> ranks = runs.distinct(&RankedRun::rank);
  std::ranges::sort(ranks);
  const auto panel_of = [&](const char* title, const char* y_label, auto field) {
    Panel panel{.title = title, .x_label = "rank asked for, R", .y_label = y_label};
    for (const int rank : ranks) panel.x_names.push_back(std::to_string(rank));
    for (int colour = 0; colour < std::ssize(approaches); ++colour) {
      Series series{approaches[colour], Series::Style::marked, colour};
      const auto own = runs.where(&RankedRun::approach, approaches[colour]);
      for (int place = 0; place < std::ssize(ranks); ++place) {
        const Summary summary = summary_of(own.where(&RankedRun::rank, ranks[place]), field);
        series.add(place, summary.mean, summary.deviation);
      }
      panel.series.push_back(series);
    }
    return panel;
  };
  Panel reached = panel_of("Rank reached", "effective rank", &RunResult::erank);
  reached.log_y = true;
  Series asked{"R", Series::Style::dashed, 7};
  for (int place = 0; place < std::ssize(ranks); ++place) asked.add(place, ranks[place]);
  reached.series.push_back(asked);
  const bool has_classes = !std::isnan(runs.front().test_accuracy);
  const char* accuracy = has_classes ? "test accuracy, %" : "test variance explained, %";
  return {name,
          fmt::format("Accuracy against rank on {}, with one standard deviation of the seeds.",
                      dataset_title(runs.front().dataset)),
          2,
          {reached, panel_of("The head, on all components", accuracy, &Scores::points),
           panel_of("The head, on R components", accuracy, &RankedRun::head_on_top),
           panel_of("10 neighbours, on R components", accuracy, &RankedRun::neighbours_on_top)}};
}

Report report_ranks(const Runs<RankedRun>& runs) {
  Table lowest{"lowest-rank",
               "The lowest rank R whose validation accuracy, in percent and on R components, is "
               "within noise of the best of any approach and rank.",
               {"Data set", "Approach", "Lowest rank", "Validation", "Best", "Noise", "Read at"}};
  Table accuracies{
      "ranks",
      "The test rank of each seed, and accuracies in percent with their 95% intervals. "
      "All but the last are of the test part.",
      {"Data set", "R", "Approach", "Rank reached", "Head", "Head, balanced", "Head on R",
       "Neighbours on R", "Validation on R"}};
  std::vector<Figure> figures;
  for (const std::string& dataset : runs.distinct(&RunResult::dataset)) {
    const auto own = runs.where(&RunResult::dataset, dataset);
    add_lowest_ranks(own, lowest);
    add_accuracies(own, accuracies);
    figures.push_back(ranks_figure(own, fmt::format("ranks-{}", figures.size() + 1)));
  }
  Report report{"Accuracy against rank"};
  report.add_section(
      "How low the rank can go",
      "Each approach is trained under the practical recipe. \"On R\" means that only the top R "
      "principal components of the training representations are kept. Noise is the larger of the "
      "best result's standard error on one validation part and its deviation between seeds. "
      "For data without classes, read the percentage of the variance that is explained for "
      "accuracy.");
  report.add(lowest);
  report.add_section("At each rank");
  report.add(accuracies);
  for (const Figure& figure : figures) report.add(figure);
  report.add(each_ranked_run(runs));
  return report;
}

}  // namespace

Experiment rank_experiment(const std::shared_ptr<const std::set<int>>& ranks) {
  const auto plan = [ranks](const ExperimentOptions& options) {
    return plan_ranks(options, {ranks->begin(), ranks->end()});
  };
  return {
      .name = "exp-rank",
      .purpose = "Accuracy against rank on any data set, and the lowest rank that costs nothing.",
      .plan = plan,
      .report = report_ranks,
      .unused = {"methods"},
      .presets = {"full", "quick"},
      .settings = {"test", "task", "train-size", "model", "hidden"}};
}

}  // namespace slender
