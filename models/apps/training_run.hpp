// A training run as the command line shows it: with progress, and with a result to print.
#pragma once

#include "models/apps/common.hpp"
#include "models/apps/json.hpp"
#include "models/training/trainer.hpp"

namespace slender {

struct TrainingRun {
  TrainingRun(const CommonOptions& options, std::string name, const Dataset& data,
              TrainConfig settings, Device opened);

  Json json() const;

  std::string dataset;
  TrainConfig config;
  Device device;
  Precision precision;  // the lowest that the run used
  TrainResult result;
};

}  // namespace slender
