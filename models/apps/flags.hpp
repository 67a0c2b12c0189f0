// Command-line parsing that the binaries share.
#pragma once

#include <CLI/CLI.hpp>

#include "models/apps/common.hpp"
#include "models/training/config.hpp"

namespace slender {

void add_common_flags(CLI::App& app, CommonOptions& options);

void add_training_flags(CLI::App& app, TrainConfig& config);

// Parses, runs the callbacks, and turns whatever happens into a message and an exit code: 0 done,
// 1 failed, 2 bad usage or input, 130 interrupted.
int run_app(CLI::App& app, int argc, const char* const* argv);

}  // namespace slender
