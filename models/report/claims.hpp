// A table of a paper's claims, each with a verdict.
#pragma once

#include "models/report/report.hpp"

namespace slender {

class Claims {
 public:
  // One case in which a claim was tested, such as a data set.
  struct Finding {
    bool held;
    std::string evidence;
    bool decided = true;  // else the runs are too few to say, and `held` is not read
  };
  // Without findings the verdict is "Not tested".
  void add(const std::string& claim, const std::vector<Finding>& findings);

  Table table{
      "claims", "The paper's claims, judged on these runs.", {"Claim", "Verdict", "Evidence"}};
};

// Runs that fall short of the protocol may miss an effect that is there, so they refute nothing.
void withhold_refutations(Report& report);

}  // namespace slender
