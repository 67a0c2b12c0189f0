// A run's settings and results as JSON.
#pragma once

#include "engine/io/json.hpp"
#include "models/training/trainer.hpp"

namespace slender {

// Keys are the flags of `slender train`, so that --config can read them back. Null is the default.
Json settings_json(const TrainConfig& config);

// Names the lowest precision that the run used, too.
Json result_json(const TrainConfig& config, const TrainResult& result, const Device& device);

}  // namespace slender
