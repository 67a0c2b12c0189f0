#pragma once

#include "data/part.hpp"
#include "models/nets/classifier.hpp"

namespace slender {

// A network's results for a whole part, a row per sample.
struct Outputs {
  Tensor z;
  Tensor logits;
  Tensor labels;
};

// Leaves the network in eval mode.
Outputs outputs_for(Classifier& net, const Part& part);

// In percent; NaN if any logit is not finite.
double accuracy(const Tensor& logits, const Tensor& labels);

struct Evaluation {
  double accuracy;
  float rank;  // effective rank of all the representations together
};

Evaluation evaluation_of(const Outputs& outputs);

// For any network. These too leave it in eval mode.
Tensor logits_for(Network& net, const Part& part, int batch_size = 128);
double accuracy_on(Network& net, const Part& part, int batch_size = 128);

// Copies a batch's rows into their place in a tensor of `total` rows, made on first use.
void place_rows(Tensor& whole, int total, int first, const Tensor& rows);

}  // namespace slender
