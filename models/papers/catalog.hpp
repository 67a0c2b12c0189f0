// The experiments that ship. Each has a binary of its name, and `slender report` knows them all.
#pragma once

#include "models/report/experiment.hpp"

namespace slender {

Experiment mlp_experiment();
Experiment cnn_experiment();
Experiment ablation_experiment();
Experiment bottleneck_experiment();
Experiment vit_experiment();

struct PretrainedOptions {
  struct Net {
    std::string architecture;
    std::filesystem::path weights;
    std::optional<double> top5_error;
  };

  bool fine_tunes(const std::string& architecture) const {
    return fine_tuned.empty() || std::ranges::count(fine_tuned, architecture) > 0;
  }

  std::vector<Net> nets;
  std::string images;
  std::vector<std::string> fine_tuned{};  // empty for all
};

struct PapersOptions {
  std::vector<std::string> only;      // of paper_parts(); empty for all
  std::filesystem::path weights;      // holds ARCHITECTURE/model.safetensors
  std::vector<std::string> networks;  // empty for all that it holds
  std::string images;
  std::string classes;
};

std::vector<std::string> paper_parts();

// These four read their own options only when they plan, by when the flags have been parsed.
Experiment rank_experiment(const std::shared_ptr<const std::set<int>>& ranks);
Experiment id_mnist_experiment(const std::shared_ptr<const std::optional<float>>& luminance);
Experiment id_pretrained_experiment(const std::shared_ptr<const PretrainedOptions>& given);
Experiment papers_experiment(const std::shared_ptr<const PapersOptions>& given);

// For their reports.
inline std::vector<Experiment> shipped_experiments() {
  return {mlp_experiment(),        cnn_experiment(),
          ablation_experiment(),   bottleneck_experiment(),
          vit_experiment(),        rank_experiment({}),
          id_mnist_experiment({}), id_pretrained_experiment({}),
          papers_experiment({})};
}

}  // namespace slender
