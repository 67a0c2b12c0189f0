#include "models/report/experiment.hpp"

#include <fmt/ranges.h>

#include "engine/io/atomic_file.hpp"
#include "models/report/claims.hpp"
#include "models/report/presentation.hpp"

namespace slender {
namespace {

// Every field that is a single value, the best known first.
Table table_of_runs(const StoredRuns& runs) {
  Table table{"runs", "", {"dataset", "model", "method", "seed", "test_accuracy", "erank"}};
  for (const Json& run : runs) {
    for (const auto& field : run.items()) {
      if (field.value().is_primitive() && std::ranges::count(table.header, field.key()) == 0)
        table.header.push_back(field.key());
    }
  }
  for (const Json& run : runs) {
    auto& row = table.rows.emplace_back();
    for (const std::string& key : table.header)
      row.push_back(run.contains(key) && !run[key].is_null() ? kinds::text_of(run[key]) : "");
  }
  return table;
}

struct LabelledRun : RunResult {
  static void fields(auto& self, auto field) {
    RunResult::fields(self, field);
    field("labels", self.labels);
  }

  // Its method, with the labels that the plan added.
  std::string variant() const {
    Json added = labels;
    for (const char* usual : {"dataset", "model", "method", "seed"}) added.erase(usual);
    return method_title(method) + (added.empty() ? "" : ", " + describe_labels(added));
  }

  Json labels = Json::object();
};

}  // namespace

Report general_report(const StoredRuns& stored) {
  const Runs<LabelledRun> runs = stored;
  const auto measures =
      runs.distinct([](const RunResult& run) { return std::string(Headline::of(run).title); });
  const bool one_measure = measures.size() == 1;
  Table table{
      "results",
      "Test scores and effective rank: means with their 95% intervals. Accuracy is in percent.",
      {"Data set", "Model", "Method", one_measure ? measures.front() : "Score", "Rank", "Seeds"}};
  Figure curves{
      "curves",
      "The mean and one standard deviation of the seeds, until the first of them stopped.", 2};
  const std::vector<std::string> variants = runs.distinct(&LabelledRun::variant);
  for (const std::string& dataset : runs.distinct(&RunResult::dataset)) {
    for (const std::string& model : runs.distinct(&RunResult::model)) {
      const auto group = runs.where(&RunResult::dataset, dataset).where(&RunResult::model, model);
      if (group.empty()) continue;
      const Headline plotted = Headline::of(group.front());
      const std::string title = fmt::format("{}, {}", dataset_title(dataset), model);
      Panel score{title, "epoch", fmt::format("validation {}", plotted.axis)};
      Panel rank{title, "epoch", "effective rank (validation)"};
      for (int colour = 0; colour < std::ssize(variants); ++colour) {
        const auto own = group.where(&LabelledRun::variant, variants[colour]);
        if (own.empty()) continue;
        const Headline headline = Headline::of(own.front());
        std::string cell = Summary(own.numbers(headline.on_test)).with_interval(headline.decimals);
        if (!one_measure) cell += fmt::format(" ({})", headline.title);
        table.rows.push_back({dataset_title(dataset), model, variants[colour], cell,
                              rank_of(own).with_interval(), std::to_string(own.size())});
        const Series line{variants[colour], Series::Style::line, colour};
        const auto histories = own.each(&RunResult::history);
        score.series.push_back(mean_curve(histories, line, plotted.on_validation));
        rank.series.push_back(mean_curve(histories, line, &Epoch::val_erank));
      }
      curves.panels.insert(curves.panels.end(), {score, rank});
    }
  }
  Report report{"A grid of runs"};
  report.add(table);
  report.add(curves);
  return report;
}

Report write_report(const ExperimentFolder& folder, const Reporter& reporter) {
  const auto [runs, runs_by_code] = folder.read();
  Report report = reporter(runs);
  std::vector<std::string> notices;
  if (!folder.reduction().empty()) {
    notices.push_back("Reduced: " + folder.reduction() + ".");
    withhold_refutations(report);
  }
  if (runs_by_code.size() > 1) {
    std::vector<std::string> shares;
    shares.reserve(runs_by_code.size());
    for (const auto& [code, count] : runs_by_code)
      shares.push_back(fmt::format("{} by {}", count, code));
    notices.push_back(
        fmt::format("Mixed: different builds made these runs ({}).", fmt::join(shares, ", ")));
  }
  if (const std::vector<std::string> absent = folder.missing(); !absent.empty()) {
    notices.push_back(fmt::format("Incomplete: {} of {} runs are missing.", absent.size(),
                                  absent.size() + runs.size()));
    Table table{"missing", "Runs that are planned but not here.", {"Run"}};
    for (const std::string& name : absent) table.rows.push_back({name});
    report.add(table);
    withhold_refutations(report);
  }
  if (!report.notice.empty()) notices.push_back(report.notice);
  report.notice = fmt::format("{}", fmt::join(notices, " "));
  write_atomically(folder.path() / "runs.csv", table_of_runs(runs).csv(report.notice));
  report.write(folder.path(), Report::Earlier::remove);
  return report;
}

}  // namespace slender
