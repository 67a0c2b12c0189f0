// The experiments that ship. Each has a binary of its name, and `slender report` knows them all.
#pragma once

#include "models/experiments/experiment.hpp"

namespace slender {

Experiment mlp_experiment();
Experiment cnn_experiment();
Experiment ablation_experiment();
Experiment bottleneck_experiment();

inline std::vector<Experiment> shipped_experiments() {
  return {mlp_experiment(), cnn_experiment(), ablation_experiment(), bottleneck_experiment()};
}

}  // namespace slender
