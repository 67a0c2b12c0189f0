// Everything that decides a training run, apart from its data and device. docs/protocol.md gives
// the reasons for the defaults.
#pragma once

#include <optional>
#include <string>

#include "data/split.hpp"
#include "models/training/method.hpp"
#include "models/training/rank_target.hpp"

namespace slender {

struct TrainConfig {
  std::string model = "mlp";
  Method method = method_named("idrr+dropout");
  std::uint64_t seed = 0;
  SplitRequest sizes{};
  RankRequest rank{};
  int batch_size = 128;
  float learning_rate = 1e-3F;
  int epochs = 100;
  int patience = 15;
  std::optional<Index> max_steps{};
};

}  // namespace slender
