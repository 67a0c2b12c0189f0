// What the IDRR experiments measure in a trained network's representations.
#pragma once

#include "models/experiments/training_jobs.hpp"

namespace slender {

// "spectrum": singular values over the largest. "scatter": for up to 1,000 samples, the first two
// principal coordinates and the label.
Json geometry_of(const Outputs& outputs);

// That, of the test part.
Analysis geometry_analysis();

// "truncation": for each of several ranks, the test accuracy of the network's own head and of a
// vote of 10 nearest training samples, on only the training representations' top principal
// components.
Analysis truncation_analysis();

// In percent. Of classes with equal votes, the one that reached them first, nearest first, wins.
double neighbour_vote_accuracy(const Tensor& known, const Tensor& known_labels, const Tensor& asked,
                               const Tensor& asked_labels, int voters);

}  // namespace slender
