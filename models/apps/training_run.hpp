// A training run as the command line shows it: with progress, and with a result to print.
#pragma once

#include "models/apps/common.hpp"
#include "models/training/records.hpp"

namespace slender {

Json train_with_progress(const CommonOptions& options, const std::string& name, const Dataset& data,
                         const TrainConfig& config, const Device& device);

void print_result(const Json& result);

}  // namespace slender
