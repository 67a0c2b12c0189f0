// For each point, the others with the lowest bounds on their distance, in order.
//
// A search inserts a few hundred into each list, at places that no branch predictor can foresee. So
// an insertion rewrites the whole list, on vectors.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "kernels/runtime/contract.hpp"
#include "kernels/runtime/simd.hpp"

namespace slender::kernels {

struct Candidate {
  float bound;
  int number;  // -1 in a place that is still free
};

class CandidateLists {
 public:
  CandidateLists(Index lists, int length)
      : runs_in_a_list_(ceil_div(length, simd::kLanes)), runs_(lists * runs_in_a_list_) {}

  Candidate at(Index list, int place) const {
    const Run& run = runs_[list * runs_in_a_list_ + place / simd::kLanes];
    return {run.bounds[place % simd::kLanes], run.numbers[place % simd::kLanes]};
  }

  // It goes behind those with the same bound, and the last one drops out.
  void insert(Index list, Candidate candidate) {
    Run before{.bounds = simd::Floats{} - INFINITY};
    for (Run& run : std::span(runs_).subspan(list * runs_in_a_list_, runs_in_a_list_)) {
      const Run moved{simd::shifted_up(before.bounds, run.bounds),
                      simd::shifted_up(before.numbers, run.numbers)};
      before = run;
      const Numbers stays = run.bounds <= candidate.bound;
      const Numbers follows_one_that_stays = moved.bounds <= candidate.bound;
      const Run behind{follows_one_that_stays ? candidate.bound : moved.bounds,
                       follows_one_that_stays ? candidate.number : moved.numbers};
      run = {stays ? run.bounds : behind.bounds, stays ? run.numbers : behind.numbers};
    }
  }

 private:
  using Numbers = int __attribute__((vector_size(sizeof(simd::Floats))));
  // Neighbouring places of one list.
  struct Run {
    simd::Floats bounds = simd::Floats{} + INFINITY;
    Numbers numbers = Numbers{} - 1;
  };

  int runs_in_a_list_;
  std::vector<Run> runs_;
};

}  // namespace slender::kernels
