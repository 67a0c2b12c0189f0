// exp-bottleneck: Table 5's narrow layers, and what a low rank buys when representations are cut
// down.
#include "models/papers/catalog.hpp"
#include "models/papers/idrr/evidence.hpp"
#include "models/papers/idrr/paper.hpp"
#include "models/report/claims.hpp"
#include "models/report/presentation.hpp"

namespace slender {
namespace {

struct CutDown {
  static void fields(auto& self, auto field) { field("truncation", self.truncation); }

  std::vector<Truncation> truncation;
};

struct NarrowRun : RunResult, CutDown {
  static void fields(auto& self, auto field) {
    RunResult::fields(self, field);
    CutDown::fields(self, field);
    field("part", self.part);
  }

  std::string part;
};

Json cut_down(Run& run) {
  return json_of(CutDown{truncations(run.net(), run.task(), run.parts().train, run.parts().test,
                                     {1, 2, 3, 4, 6, 9, 12, 16, 32, 64, 128})});
}

Plan plan_bottleneck(const ExperimentOptions& options) {
  TrainingPlan grid(options, {.recipe = "paper", .quick_epochs = 15, .quick_samples = 4'000});
  const int seeds = grid.seeds(3, 2);

  // The paper's 98.7% is out of reach of Table 1's 10,000 samples, so Table 5 uses all there are.
  for (const std::string& dataset : options.datasets_or({"mnist"})) {
    Json settings = grid.on_all_of(dataset);
    settings["method"] = "standard";
    for (const auto& [width, reported] : idrr_paper::kBottlenecks) {
      settings["representation-width"] = static_cast<int>(width);
      grid.add(settings, seeds, {{"part", "bottleneck"}, {"width", static_cast<int>(width)}});
    }
    settings.update({{"method", "idrr"}, {"representation-width", nullptr}});
    grid.add(settings, seeds, {{"part", "bottleneck"}});
  }

  for (const std::string& dataset : options.datasets_or({"fashion-mnist"})) {
    for (const std::string& method : options.methods_or(paper_methods())) {
      grid.add({{"dataset", dataset}, {"method", method}}, seeds, {{"part", "truncation"}},
               {"truncation", cut_down});
    }
  }
  return grid.plan;
}

void add_bottlenecks(const Runs<NarrowRun>& runs, Report& report, Claims& claims) {
  Table table{"table5",
              "Table 5. Narrow representation layers against IDRR, on the whole data set, with 95% "
              "intervals.",
              {"Data set", "Method", "Accuracy", "Paper", "Rank", "Paper's rank"}};
  CellRuns each({"Data set", "Method"});
  std::vector<Claims::Finding> findings;
  for (const std::string& dataset : runs.distinct(&RunResult::dataset)) {
    const auto add_row = [&](const std::string& name, const Runs<NarrowRun>& own,
                             idrr_paper::Cell paper) {
      if (dataset != "mnist") paper = {};
      each.add({dataset_title(dataset), name}, own, paper);
      if (!own.empty())
        table.rows.push_back({dataset_title(dataset), name, accuracy_of(own).with_interval(2),
                              fixed(paper.accuracy), rank_of(own).with_interval(),
                              fixed(paper.rank)});
    };
    const auto plain =
        runs.where(&RunResult::dataset, dataset).where(&RunResult::method, "standard");
    Runs<NarrowRun> best;
    for (const auto& [width, paper] : idrr_paper::kBottlenecks) {
      const auto own = plain.where(&RunResult::width, width);
      add_row(fmt::format("Bottleneck-{:.0f}", width), own, paper);
      if (best.empty() || accuracy_of(own).mean > accuracy_of(best).mean) best = own;
    }
    const auto idrr = runs.where(&RunResult::dataset, dataset).where(&RunResult::method, "idrr");
    add_row("IDRR", idrr, idrr_paper::kBottleneckIdrr);
    const double gap = accuracy_of(idrr).mean - accuracy_of(best).mean;
    if (std::isnan(gap)) continue;
    const std::string evidence = fmt::format("{} {:+.2f} points", dataset_title(dataset), gap);
    findings.push_back(resting_on(std::vector{idrr, best}, {gap >= -0.3, evidence}));
  }
  report.add(table);
  report.add(each.table);
  claims.add("IDRR is as accurate as the best fixed bottleneck (within 0.3 points)", findings);
}

double accuracy_on_top(int components, const Series& curve) {
  const auto found = std::ranges::find(curve.points, components, &Series::Point::x);
  return found != curve.points.end() ? found->y : NAN;
}

void add_truncation(const Runs<NarrowRun>& runs, Report& report, Claims& claims) {
  Figure figure{"truncation",
                "Test accuracy on only the top principal components of the training "
                "representations, with one standard deviation of the seeds.",
                2};
  Table table{"truncation",
              "Mean test accuracy in percent on only the top principal components.",
              {"Data set", "Classifier", "Method"}};
  constexpr int kShown[] = {2, 4, 9, 16, 64};
  for (const int components : kShown) table.header.push_back(fmt::format("Top {}", components));
  std::vector<Claims::Finding> findings;
  for (const std::string& dataset : runs.distinct(&RunResult::dataset)) {
    const auto runs_of = [&](const std::string& method) {
      return runs.where(&RunResult::dataset, dataset).where(&RunResult::method, method);
    };
    const auto curve = [&](const std::string& method, double Truncation::*field) {
      const auto own = runs_of(method);
      Series series = method_series(method, Series::Style::marked);
      for (std::size_t i = 0; !own.empty() && i < own.front().truncation.size(); ++i) {
        const Summary summary(
            own.numbers([&](const CutDown& run) { return run.truncation.at(i).*field; }));
        series.add(own.front().truncation[i].rank, summary.mean, summary.deviation);
      }
      return series;
    };
    for (const auto& [field, title] : {std::pair{&Truncation::accuracy, "own head"},
                                       {&Truncation::knn_accuracy, "10 nearest neighbours"}}) {
      Panel panel{.title = fmt::format("{}, {}", dataset_title(dataset), title),
                  .x_label = "components kept",
                  .y_label = "test accuracy, %",
                  .log_x = true};
      for (const std::string& method : runs.distinct(&RunResult::method)) {
        panel.series.push_back(curve(method, field));
        table.rows.push_back({dataset_title(dataset), title, method_title(method)});
        for (const int components : kShown)
          table.rows.back().push_back(fixed(accuracy_on_top(components, panel.series.back())));
      }
      figure.panels.push_back(panel);
    }
    const auto loss_at_nine = [&](const char* method) {
      const Series by_head = curve(method, &Truncation::accuracy);
      return accuracy_on_top(64, by_head) - accuracy_on_top(9, by_head);
    };
    const double plain = loss_at_nine("dropout");
    const double slim = loss_at_nine("idrr+dropout");
    if (std::isnan(plain + slim)) continue;
    const std::string evidence =
        fmt::format("{}: on 9 components Dropout loses {:.2f} points and IDRR+Dropout {:.2f}",
                    dataset_title(dataset), plain, slim);
    findings.push_back(resting_on(std::vector{runs_of("dropout"), runs_of("idrr+dropout")},
                                  {plain - slim > 0.5, evidence}));
  }
  report.add(figure);
  report.add(table);
  claims.add(
      "Not tested in the paper: a low rank is what lets a later classifier use fewer dimensions "
      "(by over 0.5 points)",
      findings);
}

Report report_bottleneck(const Runs<NarrowRun>& runs) {
  Report report{"Bottlenecks, and what a low rank buys"};
  Claims claims;
  report.add_section("Fixed bottlenecks",
                     "The paper does not give this setting. Table 1's reaches only 95.7% there, so "
                     "this trains on the whole set, with a twelfth of it for validation.");
  add_bottlenecks(runs.where(&NarrowRun::part, "bottleneck"), report, claims);
  report.add_section(
      "Cutting representations down",
      "The paper says that a low rank makes later classifiers cheaper, but does not test it.");
  add_truncation(runs.where(&NarrowRun::part, "truncation"), report, claims);
  report.add_section("Verdicts");
  report.add(claims.table);
  return report;
}

}  // namespace

Experiment bottleneck_experiment() {
  return {"exp-bottleneck",
          "Table 5 of the IDRR paper, and accuracy on the top principal components.",
          plan_bottleneck, report_bottleneck};
}

}  // namespace slender
