#include "models/analysis/statistics.hpp"
#include "models/papers/ansuini/paper.hpp"
#include "models/papers/ansuini/results.hpp"
#include "models/report/claims.hpp"
#include "models/report/presentation.hpp"

namespace slender {
namespace {

// Over the runs. NaN if there are none.
Summary at_layer(const ProfiledRuns& runs, std::size_t layer, double Measures::*measure) {
  return summary_of(runs, [&](const ProfiledRun& run) { return run.layers.at(layer).*measure; });
}

// Adds each layer's mean to the panel and, after `cells`, to the table. The spread is between the
// runs, or for a lone run's TwoNN between its subsamples.
void add_mean_profile(const ProfiledRuns& runs, double Measures::*measure, Series series,
                      std::vector<std::string> cells, Panel& panel, Table& table) {
  const bool lone_twonn = runs.size() == 1 && measure == &Measures::twonn;
  for (std::size_t i = 0; i < panel.x_names.size(); ++i) {
    const Summary summary = at_layer(runs, i, measure);
    const double spread = lone_twonn ? runs[0].layers[i].twonn_sd : summary.deviation;
    series.add(static_cast<double>(i), summary.mean, spread);
    cells.push_back(fixed(summary.mean));
  }
  panel.series.push_back(series);
  table.rows.push_back(cells);
}

void add_papers_profile(const std::string& variant, int colour, Panel& panel, Table& table) {
  const auto& paper = ansuini_paper::kSmallNet;
  if (!paper.contains(variant)) return;
  Series series{variant + ", the paper", Series::Style::dashed, colour};
  table.rows.push_back({series.name, fixed(NAN), fixed(NAN)});
  for (const double value : paper.at(variant)) {
    series.add(static_cast<double>(series.points.size()), value);
    table.rows.back().push_back(fixed(value));
  }
  panel.series.push_back(series);
}

void add_small_net(const ProfiledRuns& runs, const std::string& suffix, Report& report,
                   Claims& claims) {
  const std::vector<std::string> names{"input", "conv1",  "pool1", "conv2",
                                       "pool2", "hidden", "output"};
  Panel panel{"", "", "TwoNN", {}, false, false, names};
  Table table{"profiles" + suffix,
              "TwoNN of up to 2,000 test images at each layer of the small net, with its accuracy "
              "in percent.",
              {"Variant", "Training", "Test"}};
  table.header.insert(table.header.end(), names.begin(), names.end());
  int colour = 2;
  for (const std::string& variant : runs.distinct(&ProfiledRun::method)) {
    const ProfiledRuns own = runs.where(&ProfiledRun::method, variant);
    const std::string title =
        variant == "luminance" ? fmt::format("luminance {}", own[0].luminance) : variant;
    const auto mean = [&](std::optional<double> Profiled::*part) {
      return fixed(summary_of(own, [&](const Profiled& run) { return (run.*part).value(); }).mean);
    };
    add_mean_profile(own, &Measures::twonn, {title, Series::Style::marked, ++colour},
                     {title, mean(&Profiled::train_accuracy), mean(&Profiled::test_accuracy)},
                     panel, table);
    if (own[0].dataset == "mnist") add_papers_profile(variant, colour, panel, table);
  }
  report.add(table);
  report.add(Figure{
      "profiles" + suffix, "Ours, and dashed those of Ansuini et al.'s Figure 6B.", 1, {panel}});

  const auto judge = [&](const char* claim, const char* variant, const char* high, const char* low,
                         double least_ratio) {
    const auto twonn_at = [&](const char* layer) {
      const auto place = std::ranges::find(names, layer) - names.begin();
      return at_layer(runs.where(&ProfiledRun::method, variant), place, &Measures::twonn).mean;
    };
    const double ratio = twonn_at(high) / twonn_at(low);
    if (std::isnan(ratio)) return claims.add(claim, {});
    const std::string evidence =
        fmt::format("{:.1f} at {}, {:.1f} at {}", twonn_at(high), high, twonn_at(low), low);
    claims.add(claim, {{ratio >= least_ratio, evidence}});
  };
  judge("Training halves the ID from input to output (to 60% or less)", "trained", "input",
        "output", 1 / 0.6);
  judge("With shuffled labels the ID rises in the late layers (by 20% or more)", "shuffled",
        "hidden", "conv2", 1.2);
  judge("With luminance shifts the profile is a hunchback (the ID at least doubles)", "luminance",
        "pool2", "input", 2);
}

Table sweep_table(const ProfiledRuns& runs, const std::string& suffix) {
  Table table{"luminance" + suffix,
              "TwoNN of the input under luminance shifts. The paper has 3.0.",
              {"Luminance", "200 images", "600 images", "2,000 images"}};
  for (const ProfiledRun& run : runs) {
    for (const auto& [luminance, twonn] : run.sweep)
      table.rows.push_back(
          {fixed(luminance, 0), fixed(twonn.at(0)), fixed(twonn.at(1)), fixed(twonn.at(2))});
  }
  return table;
}

void add_methods(const ProfiledRuns& runs, const std::string& suffix, Report& report,
                 Claims& claims) {
  if (runs.empty()) return;
  std::vector<std::string> names;
  for (const Layer& layer : runs[0].layers) names.push_back(layer.name);
  Table table{"methods" + suffix,
              "The IDRR paper's MLP: each layer's mean over the seeds.",
              {"Measure", "Method"}};
  table.header.insert(table.header.end(), names.begin(), names.end());
  const auto panel_of = [&](double Measures::*measure, const char* title, bool log_y) {
    Panel panel{"", "", title, {}, false, log_y, names};
    for (const std::string& method : runs.distinct(&ProfiledRun::method)) {
      add_mean_profile(runs.where(&ProfiledRun::method, method), measure,
                       method_series(method, Series::Style::marked), {title, method_title(method)},
                       panel, table);
    }
    return panel;
  };
  const Panel twonn = panel_of(&Measures::twonn, "TwoNN", /*log_y=*/false);
  const Panel erank = panel_of(&Measures::erank, "effective rank", /*log_y=*/true);
  report.add(table);
  report.add(Figure{"methods" + suffix,
                    "The same, with one standard deviation of the seeds.",
                    2,
                    {twonn, erank}});

  std::vector<Claims::Finding> findings;
  for (const auto& pair : {std::pair{"idrr", "standard"}, {"idrr+dropout", "dropout"}}) {
    const auto percent_change = [&](double Measures::*measure) {
      const auto of = [&](const char* method) {
        return at_layer(runs.where(&ProfiledRun::method, method), names.size() - 2, measure).mean;
      };
      return 100 * (of(pair.first) / of(pair.second) - 1);
    };
    const double change = percent_change(&Measures::twonn);
    if (std::isnan(change)) continue;
    const auto has_seeds = [&](const char* method) {
      return runs.where(&ProfiledRun::method, method).size() >= 3;
    };
    findings.push_back(
        {change <= -5,
         fmt::format("{} against {}: rank {:+.0f}%, TwoNN {:+.0f}%", method_title(pair.first),
                     method_title(pair.second), percent_change(&Measures::erank), change),
         /*decided=*/has_seeds(pair.first) && has_seeds(pair.second)});
  }
  claims.add(
      "In neither paper: IDRR lowers the representation's intrinsic dimension too (by 5% or more)",
      findings);
}

}  // namespace

Report id_mnist_report(const ProfiledRuns& all) {
  Report report{"Intrinsic dimension, layer by layer, on MNIST"};
  Claims claims;
  const std::vector<std::string> datasets = all.distinct(&ProfiledRun::dataset);
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    const ProfiledRuns runs = all.where(&ProfiledRun::dataset, datasets[i]);
    const std::string suffix = i == 0 ? "" : fmt::format("-{}", i + 1);
    report.add_section("Ansuini et al.'s small net on " + dataset_title(datasets[i]));
    add_small_net(runs.where(&ProfiledRun::model, "small"), suffix, report, claims);
    report.add(sweep_table(runs, suffix));
    report.add_section("Does a lower effective rank lower the intrinsic dimension?");
    add_methods(runs.where(&ProfiledRun::model, "mlp"), suffix, report, claims);
  }
  report.add_section("Verdicts");
  report.add(claims.table);
  report.add(each_profile(all));
  return report;
}

}  // namespace slender
