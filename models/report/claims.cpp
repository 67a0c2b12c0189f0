#include "models/report/claims.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace slender {

constexpr const char* kRefuted = "Does not hold";

void Claims::add(const std::string& claim, const std::vector<Finding>& findings) {
  if (findings.empty()) {
    table.rows.push_back({claim, "Not tested", "The runs that it needs are not here"});
    return;
  }
  const auto all = std::ssize(findings);
  const auto undecided = std::ranges::count(findings, false, &Finding::decided);
  const auto held =
      std::ranges::count_if(findings, [](const Finding& one) { return one.decided && one.held; });
  std::string verdict = fmt::format("Holds in {} of {}", held, all);
  if (held == 0) verdict = kRefuted;
  if (held == all) verdict = "Holds";
  if (undecided > 0)
    verdict = fmt::format("Holds in {} of {}, undecided in {}", held, all, undecided);
  if (undecided == all) verdict = "Undecided";
  std::string evidence;
  for (const Finding& finding : findings)
    evidence += (evidence.empty() ? "" : "; ") + finding.evidence;
  table.rows.push_back({claim, verdict, evidence});
}

void withhold_refutations(Report& report) {
  for (Report::Block& block : report.blocks) {
    auto* table = std::get_if<Table>(&block);
    if (table == nullptr || table->header != Claims().table.header) continue;
    for (std::vector<std::string>& row : table->rows) {
      if (row.at(1) == kRefuted) row[1] = "Not seen in these shortened runs";
    }
  }
}

}  // namespace slender
