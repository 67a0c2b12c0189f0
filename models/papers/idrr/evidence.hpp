// How IDRR's reports put their evidence: the rank band, the epochs read, enough seeds, and the
// single runs.
#pragma once

#include <fmt/ranges.h>

#include "models/papers/idrr/paper.hpp"
#include "models/report/claims.hpp"
#include "models/report/experiment.hpp"

namespace slender {

constexpr int kLeastSeeds = 3;  // with fewer, a verdict is undecided

// The band's mean over the runs. `end` is 0 for the lower one and 1 for the upper.
double band_end(const auto& runs, int end) {
  return Summary(runs.numbers([end](const RunResult& run) { return run.rank_band.at(end); })).mean;
}

// "7.5 to 17.0", or a dash if the runs have no rank penalty.
std::string band_of(const auto& runs) {
  if (runs.empty() || runs.front().lambda == 0) return fixed(NAN);
  return fmt::format("{} to {}", fixed(band_end(runs, 0)), fixed(band_end(runs, 1)));
}

// "epoch 12" or "epochs 9 to 14": those whose weights the runs kept, and were tested with.
std::string kept_epochs(const auto& runs) {
  const auto [first, last] = std::ranges::minmax(runs.each(&RunResult::best_epoch));
  return first == last ? fmt::format("epoch {}", first)
                       : fmt::format("epochs {} to {}", first, last);
}

// Adds to a finding which epochs it read, and leaves it undecided if a group has too few seeds.
template <class Result>
Claims::Finding resting_on(const std::vector<Runs<Result>>& groups, Claims::Finding finding) {
  std::vector<std::string> epochs;
  for (const Runs<Result>& group : groups) {
    epochs.push_back(kept_epochs(group));
    if (std::ssize(group) < kLeastSeeds) finding.decided = false;
  }
  if (groups.size() > 2) {
    Runs<Result> all;
    for (const Runs<Result>& group : groups) all.insert(all.end(), group.begin(), group.end());
    epochs = {kept_epochs(all)};
  }
  finding.evidence += fmt::format(" ({}{})", fmt::join(epochs, " against "),
                                  finding.decided ? "" : ", too few seeds");
  return finding;
}

// The runs behind a table of means, a row for each. The manual's tables are made from these.
struct CellRuns {
  // `labels` name the columns that tell the cells apart.
  explicit CellRuns(std::vector<std::string> labels)
      : table{"each-run", "The runs behind the means.", std::move(labels)} {
    table.header.insert(table.header.end(), {"Seed", "Kept epoch", "Accuracy", "Rank", "Paper",
                                             "Paper's interval", "Paper's rank"});
  }

  void add(const std::vector<std::string>& labels, const auto& runs, idrr_paper::Cell paper = {}) {
    for (const RunResult& run : runs) {
      std::vector<std::string>& row = table.rows.emplace_back(labels);
      row.insert(row.end(), {std::to_string(run.seed), std::to_string(run.best_epoch),
                             fixed(run.test_accuracy, 2), fixed(run.erank, 2),
                             fixed(paper.accuracy), fixed(paper.interval), fixed(paper.rank)});
    }
  }

  Table table;
};

}  // namespace slender
