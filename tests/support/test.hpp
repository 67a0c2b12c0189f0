// What every test file includes.
#pragma once

#include <rapidcheck.h>

#include <algorithm>
#include <cmath>

#include "engine/slender.hpp"
#include "tests/support/array.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/op_case.hpp"

namespace slender::test {

// Checks a RapidCheck property on the same cases at every run.
template <class Property>
void check_property(int cases, Property property) {
  const rc::detail::TestParams parameters = [cases] {
    rc::detail::TestParams chosen;
    chosen.seed = 1;
    chosen.maxSuccess = cases;
    return chosen;
  }();
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  INFO(report.str());
  CHECK(result.template is<rc::detail::SuccessResult>());
}

// Inside a property: a whole number from `least` to `most`.
inline int pick(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

}  // namespace slender::test
