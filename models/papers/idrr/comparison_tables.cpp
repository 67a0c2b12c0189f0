#include "models/papers/idrr/comparison_report.hpp"
#include "models/papers/idrr/paper.hpp"

namespace slender {
namespace {

std::optional<std::size_t> paper_column(const std::string& dataset) {
  const auto* found = std::ranges::find(idrr_paper::kDatasets, dataset);
  if (found == idrr_paper::kDatasets.end()) return {};
  return found - idrr_paper::kDatasets.begin();
}

std::size_t paper_row(const std::string& method) {
  const std::vector<std::string> methods = paper_methods();
  return std::ranges::find(methods, method) - methods.begin();
}

}  // namespace

PairedTest paired_test(const Runs<ComparedRun>& ours, const Runs<ComparedRun>& theirs) {
  std::vector<double> our_accuracies;
  std::vector<double> their_accuracies;
  for (const RunResult& run : ours) {
    for (const RunResult& partner : theirs.where(&RunResult::seed, run.seed)) {
      our_accuracies.push_back(run.test_accuracy);
      their_accuracies.push_back(partner.test_accuracy);
    }
  }
  return {Summary(our_accuracies).mean - Summary(their_accuracies).mean,
          paired_t_test(our_accuracies, their_accuracies), static_cast<int>(our_accuracies.size())};
}

idrr_paper::Cell Comparison::papers_cell(const std::string& dataset,
                                         const std::string& method) const {
  const auto column = paper_column(dataset);
  if (!column) return {};
  return (cnn ? idrr_paper::kCnn : idrr_paper::kMlp)[paper_row(method)][*column];
}

Table Comparison::runs_table() const {
  CellRuns all({"Data set", "Method"});
  for (const std::string& dataset : datasets()) {
    for (const std::string& method : methods())
      all.add({dataset_title(dataset), method_title(method)}, cell(dataset, method),
              papers_cell(dataset, method));
  }
  return all.table;
}

Table Comparison::main_table() const {
  Table table{
      cnn ? "table2" : "table1",
      fmt::format("Table {}. Test accuracy in percent, with its 95% interval, and effective rank.",
                  cnn ? 2 : 1),
      {"Data set", "Method", "Accuracy", "Paper", "Rank", "Paper's rank", "Band", "Seeds"}};
  for (const std::string& dataset : datasets()) {
    for (const std::string& method :
         runs.where(&RunResult::dataset, dataset).distinct(&RunResult::method)) {
      const auto own = cell(dataset, method);
      const idrr_paper::Cell paper = papers_cell(dataset, method);
      table.rows.push_back({dataset_title(dataset), method_title(method),
                            accuracy_of(own).with_interval(), fixed(paper.accuracy),
                            rank_of(own).with_interval(), fixed(paper.rank), band_of(own),
                            std::to_string(own.size())});
    }
  }
  return table;
}

Table Comparison::significance_table() const {
  Table table{"table3",
              "Table 3. IDRR+Dropout against three baselines: its gain in points of accuracy, and "
              "the two-sided paired t-test.",
              {"Data set", "Baseline", "Gain", "p", "Paper's p"}};
  for (const std::string& dataset : datasets()) {
    for (const char* baseline : {"standard", "weight-decay", "dropout"}) {
      const PairedTest test = paired_test(cell(dataset, "idrr+dropout"), cell(dataset, baseline));
      const auto column = paper_column(dataset);
      const double paper =
          column && !cnn ? idrr_paper::kPValues[paper_row(baseline)][*column] : NAN;
      if (!std::isnan(test.gain))
        table.rows.push_back({dataset_title(dataset), method_title(baseline), fixed(test.gain, 2),
                              fixed(test.p, 4), fixed(paper, 4)});
    }
  }
  return table;
}

Table Comparison::bound_table() const {
  Table table{"bound",
              "The factor sqrt(D/d) in the paper's bound, with IDRR+Dropout's rank as d. The paper "
              "has 2.3, "
              "for D = 64 and d = 12. A baseline does not fill D either, so the last column puts "
              "Dropout's rank in its place.",
              {"Data set", "D", "d", "sqrt(D/d)", "Against Dropout"}};
  for (const std::string& dataset :
       runs.where(&RunResult::method, "idrr+dropout").distinct(&RunResult::dataset)) {
    const auto own = cell(dataset, "idrr+dropout");
    const double width = own.front().width;
    const double rank = rank_of(own).mean;
    table.rows.push_back({dataset_title(dataset), fixed(width, 0), fixed(rank),
                          fixed(std::sqrt(width / rank), 2),
                          fixed(std::sqrt(rank_of(cell(dataset, "dropout")).mean / rank), 2)});
  }
  return table;
}

Table Comparison::choices_table() const {
  const char* cnn_layer = matched()
                              ? "A batch norm between them, which gives the paper's rank for "
                                "Standard on Fashion-MNIST. One dropout follows global pooling."
                              : "The same, with one dropout after global pooling.";
  return {"choices",
          "What Slender does about each. docs/protocol.md has the whole protocol.",
          {"Matter", "The paper", "Here"},
          {{"Target rank", "Says that Eq. 3 gives 11 to 16.",
            "Eq. 3 gives far more on the image sets (see the claims), and would compress nothing. "
            "The target is capped at max(15, classes - 1); exp-ablation lifts the cap."},
           {"Band", "Names a margin but no value.",
            "From max(target / 2, 3) to target + 2, as in the authors' later rewrite."},
           {"Representation layer",
            cnn ? "A linear layer and a ReLU."
                : "Not specified, though a baseline's rank depends on it.",
            cnn ? cnn_layer
                : "Linear, batch norm, ReLU, which comes closest to its ranks; exp-ablation tries "
                  "all three kinds."},
           {"Initial weights", "Not specified, though a baseline's rank depends on them.",
            he_weights() ? "He's: normal, with variance 2 / outputs." : "PyTorch's defaults."},
           {"Jacobian penalty",
            "Gives no weight. In Table 1 its row equals Standard's on all three image sets, as if "
            "it were off.",
            "On, at 0.01, estimated by a finite difference along a random direction."},
           {"Parity with Dropout",
            "Claims p > 0.05 everywhere, while its Table 3 has 0.003 for CIFAR-10.",
            "Tested on each data set. A p above 0.05 from so few seeds does not show equality, so "
            "the gain is given too."},
           {"Validation and epochs", "Gives neither size nor number.",
            fmt::format("{}, at most 100 epochs, the best epoch's weights.",
                        matched() ? "A twelfth of MNIST's and Fashion-MNIST's training sets, and "
                                    "otherwise as in Table 1"
                                  : "2,000 samples (1,000 synthetic)")},
           {"Synthetic data", "The generator is unpublished.",
            "Our own, so those rows compare in kind only."}}};
}

}  // namespace slender
