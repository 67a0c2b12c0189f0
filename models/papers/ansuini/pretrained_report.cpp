#include "models/analysis/statistics.hpp"
#include "models/papers/ansuini/paper.hpp"
#include "models/papers/ansuini/results.hpp"
#include "models/report/claims.hpp"
#include "models/report/dimension_report.hpp"
#include "models/report/presentation.hpp"

namespace slender {
namespace {

// None if a number that it needs could not be measured.
using Judged = std::optional<Claims::Finding>;

Judged hunchback(const ProfiledRun& run) {
  const double first = run.layers.front().twonn;
  const double last = run.last_hidden().twonn;
  if (std::isnan(first + last)) return {};
  double peak = first;
  for (std::size_t i = 0; i + 1 < run.layers.size(); ++i)
    peak = std::fmax(peak, run.layers[i].twonn);
  return {{peak > 1.5 * std::max(first, last),
           fmt::format("{:.1f} to {:.1f} to {:.1f}", first, peak, last)}};
}

Judged no_hunchback(const ProfiledRun& run) {
  Judged finding = hunchback(run);
  if (finding) finding->held = !finding->held;
  return finding;
}

Judged curved(const ProfiledRun& run) {
  const double linear = run.last_hidden().pc_id;
  const double twonn = run.last_hidden().twonn;
  if (std::isnan(linear + twonn)) return {};
  return {{linear >= 5 * twonn, fmt::format("{:.0f} against {:.1f}", linear, twonn)}};
}

Judged below_control(const ProfiledRun& run) {
  const Layer& layer = run.last_hidden();
  const double control = layer.gaussian_control ? layer.gaussian_control->at(0).dimension : NAN;
  if (std::isnan(control + layer.twonn)) return {};
  return {{control >= 2 * layer.twonn, fmt::format("{:.1f} against {:.1f}", control, layer.twonn)}};
}

Judged peaks_as_in_the_paper(const ProfiledRun& run) {
  constexpr double kMargin = 1.15;
  const Layer& peak = *std::ranges::max_element(run.layers, {}, &Layer::twonn);
  if (std::isnan(peak.twonn)) return {};
  const bool as_high = peak.twonn >= 100 / kMargin && peak.twonn <= 120 * kMargin;
  const bool as_early = peak.relative_depth >= 0.2 && peak.relative_depth <= 0.4;
  return {{as_high && as_early, fmt::format("{:.0f} at {:.2f}", peak.twonn, peak.relative_depth)}};
}

// Of the last hidden layer's TwoNN with the top-5 error.
struct Correlation {
  explicit Correlation(const ProfiledRuns& trained) {
    std::vector<double> errors;
    std::vector<double> twonn;
    for (const ProfiledRun& run : trained) {
      if (!run.top5_error || std::isnan(run.last_hidden().twonn)) continue;
      errors.push_back(*run.top5_error);
      twonn.push_back(run.last_hidden().twonn);
    }
    networks = static_cast<int>(errors.size());
    if (networks >= kLeastNetworks) r = pearson(errors, twonn);
  }

  std::string text() const {
    if (networks >= kLeastNetworks) return fmt::format("{} over {}", fixed(r, 2), networks);
    return fmt::format("withheld for having {} where it takes {}", networks, kLeastNetworks);
  }

  static constexpr int kLeastNetworks = 5;
  int networks;
  double r = NAN;
};

Table pretrained_claims(const ProfiledRuns& runs) {
  Claims claims;
  const auto judge = [&](const char* claim, const char* method,
                         Judged (*test)(const ProfiledRun&)) {
    std::vector<Claims::Finding> findings;
    for (const ProfiledRun& run : runs.where(&ProfiledRun::method, method)) {
      if (const Judged found = test(run))
        findings.push_back({found->held, run.model + " " + found->evidence});
    }
    claims.add(claim, findings);
  };
  judge(
      "The profile is a hunchback (its peak is 1.5 times the input's and the last hidden layer's)",
      "trained", hunchback);
  judge("The mean profile within classes is a hunchback", "per class", hunchback);
  judge("The profile after fine-tuning is a hunchback", "fine-tuned", hunchback);
  judge("With random weights there is no hunchback", "random weights", no_hunchback);
  judge("The last hidden layer is curved: PC-ID is at least 5 times TwoNN", "trained", curved);
  judge("Normal points of the same covariance have at least twice its ID", "trained",
        below_control);
  judge("Within classes the peak is 100 to 120 (to 15%), at a relative depth of 0.2 to 0.4",
        "per class", peaks_as_in_the_paper);
  const Correlation found(runs.where(&ProfiledRun::method, "trained"));
  std::vector<Claims::Finding> correlated;
  if (found.networks > 0)
    correlated.push_back({found.r >= 0.8, "r is " + found.text(), !std::isnan(found.r)});
  claims.add("The last hidden layer's ID predicts the top-5 error (r of 0.8 or more)", correlated);
  return claims.table;
}

// Each network keeps its colour from panel to panel, since they share a legend.
Series network_series(const ProfiledRun& run) {
  const auto& all = ansuini_paper::kNetworks;
  const auto place = static_cast<int>(std::distance(all.begin(), all.find(run.model)));
  return {run.model, Series::Style::marked, place};
}

Panel depth_panel(const ProfiledRuns& runs, const std::string& title, const std::string& measure) {
  Panel panel{title, "relative depth", measure};
  for (const ProfiledRun& run : runs) {
    const Series empty = network_series(run);
    panel.series.push_back(measure == "TwoNN"
                               ? profile_series(run.layers, empty, &Layer::twonn, &Layer::twonn_sd)
                               : profile_series(run.layers, empty, &Layer::pc_id));
  }
  return panel;
}

// Side by side on one scale, or a flat profile would be stretched into a hump.
void add_on_one_scale(Figure& figure, std::vector<Panel> panels) {
  double top = 0;
  for (const Panel& panel : panels) {
    for (const Series& series : panel.series) {
      for (const Series::Point& point : series.points) top = std::max(top, point.y + point.spread);
    }
  }
  for (Panel& panel : panels) {
    panel.y_top = 1.05 * top;
    figure.panels.push_back(panel);
  }
}

void add_last_hidden_layers(const ProfiledRuns& trained, Report& report) {
  Table table{"last-hidden",
              "The last hidden layer. The error is on these images, unless one was given. The "
              "paper has Pearson's r = 0.94 over 14 networks; here it is " +
                  Correlation(trained).text() + ".",
              {"Network", "TwoNN", "PC-ID", "Top-5 error, %", "Paper's TwoNN"}};
  Panel errors{"", "top-5 error, %", "TwoNN of the last hidden layer"};
  for (const ProfiledRun& run : trained) {
    const Layer& layer = run.last_hidden();
    const double error = run.top5_error.value_or(NAN);
    table.rows.push_back({run.model, fixed(layer.twonn), fixed(layer.pc_id, 0), fixed(error),
                          fixed(papers_profile(run).rbegin()[1])});
    errors.series.push_back(network_series(run));
    errors.series.back().add(error, layer.twonn, layer.twonn_sd);
  }
  if (trained.empty()) return;
  Series& paper = errors.series.emplace_back(Series{"the paper's 14", Series::Style::ring, 0});
  for (const auto& [name, found] : ansuini_paper::kNetworks)
    paper.add(found.top5_error, found.twonn);
  report.add(table);
  report.add(Figure{"errors",
                    "The last hidden layer's ID against the error (Ansuini et al.'s Figure 4).",
                    1,
                    {errors}});
}

Figure scales_figure(const ProfiledRuns& runs) {
  Figure figure{"scales",
                "The last hidden layer under decimation, beside normal points of the same "
                "covariance (Ansuini et al.'s Figures 2B and 5B).",
                3};
  for (const ProfiledRun& run : runs)
    figure.panels.push_back(decimation_panel(run.model + ", " + run.method, run.last_hidden()));
  return figure;
}

// A panel for each network, with a line for each class.
Figure each_class_figure(const ProfiledRuns& per_class) {
  Figure figure{"each-class", "The profile of each class, of which Figure 3 shows the mean.", 2};
  for (const ProfiledRun& run : per_class) {
    Panel& panel = figure.panels.emplace_back(Panel{run.model, "relative depth", "TwoNN"});
    for (const Layer& layer : run.layers) {
      int number = 0;
      for (const LayerMeasures& own : layer.classes.value_or(std::vector<LayerMeasures>{})) {
        if (number == std::ssize(panel.series))
          panel.series.push_back({own.class_name.value_or(""), Series::Style::marked, number});
        panel.series[number++].add(own.relative_depth, own.twonn);
      }
    }
  }
  return figure;
}

Panel fine_tuned_panel(const ProfiledRuns& runs, const std::string& title) {
  Panel panel = depth_panel(runs, title, "TwoNN");
  for (const ProfiledRun& run : runs) {
    const std::vector<double> values = papers_profile(run);
    Series paper{"the paper's VGG-16-R", Series::Style::dashed, 0};
    for (std::size_t i = 0; i < run.layers.size(); ++i)
      paper.add(run.layers[i].relative_depth, values.at(i));
    if (!paper.points.empty()) panel.series.push_back(paper);
  }
  return panel;
}

}  // namespace

Report id_pretrained_report(const ProfiledRuns& runs) {
  const ProfiledRuns trained = runs.where(&ProfiledRun::method, "trained");
  const ProfiledRuns random = runs.where(&ProfiledRun::method, "random weights");
  Report report{"Intrinsic dimension in pretrained networks"};
  report.add_section(
      "Profiles",
      "Ansuini et al. used ImageNet and torchvision's original weights. Other images or weights "
      "give other values, and an estimate above about 20 is a lower bound.");
  report.add(pretrained_claims(runs));
  Figure profiles{"profiles",
                  "Trained against random weights, and TwoNN against PC-ID (Ansuini et al.'s "
                  "Figures 3B and 5C).",
                  2};
  for (const char* measure : {"TwoNN", "PC-ID"})
    add_on_one_scale(profiles, {depth_panel(trained, "trained", measure),
                                depth_panel(random, "random weights", measure)});
  report.add(profiles);
  add_last_hidden_layers(trained, report);
  report.add(scales_figure(runs));

  Figure classes{"classes",
                 "The mean over classes with their deviation, and all classes "
                 "together after fine-tuning (Ansuini et al.'s Figures 3 and 2A).",
                 2};
  for (const std::string& dataset : runs.distinct(&ProfiledRun::dataset)) {
    const ProfiledRuns own = runs.where(&ProfiledRun::dataset, dataset);
    const std::string title = dataset_title(dataset);
    classes.panels.push_back(
        depth_panel(own.where(&ProfiledRun::method, "per class"), title + ", per class", "TwoNN"));
    classes.panels.push_back(
        fine_tuned_panel(own.where(&ProfiledRun::method, "fine-tuned"), title + ", fine-tuned"));
  }
  report.add(classes);
  report.add(each_class_figure(runs.where(&ProfiledRun::method, "per class")));

  report.add_section("Every layer");
  int number = 0;
  for (const ProfiledRun& run : runs) {
    std::string caption = fmt::format("{}, {}, on {} images of {}.", run.model, run.method,
                                      fixed(run.layers.at(0).rows, 0), dataset_title(run.dataset));
    if (run.test_accuracy)
      caption += fmt::format(" It gets {:.1f}% of the held-out images right.", *run.test_accuracy);
    report.add(layers_table(fmt::format("layers-{}", ++number), caption, run.layers));
  }
  report.add(each_profile(runs));
  return report;
}

}  // namespace slender
