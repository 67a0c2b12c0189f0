#pragma once

#include "data/part.hpp"
#include "models/nets/classifier.hpp"

namespace slender {

struct Evaluation {
  double accuracy;  // percent; NaN if any logit is not finite
  float rank;       // effective rank of all the representations together
};

// Leaves the network in eval mode.
Evaluation evaluate(Classifier& net, const Part& part);

}  // namespace slender
