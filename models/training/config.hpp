// Everything that decides a training run, apart from its data and device. docs/protocol.md gives
// the reasons for the defaults.
#pragma once

#include <optional>
#include <string>

#include "data/split.hpp"
#include "models/nets/classifier.hpp"
#include "models/training/method.hpp"
#include "models/training/rank_target.hpp"

namespace slender {

struct TrainConfig {
  NetSpec net_spec(const Shape& sample, int classes) const {
    return {sample, classes, method.dropout, architecture};
  }

  std::string model = "mlp";
  Method method = method_named("idrr+dropout");
  Architecture architecture{};
  std::uint64_t seed = 0;
  SplitRequest sizes{};
  RankRequest rank{};
  int batch_size = 128;
  std::string optimizer = "adamw";  // or "sgd"
  float learning_rate = 1e-3F;
  float momentum = 0.9F;  // SGD's, or AdamW's first beta
  int epochs = 100;
  int patience = 15;
  std::optional<Index> max_steps{};
};

}  // namespace slender
