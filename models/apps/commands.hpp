// The subcommands of `slender`, after parsing.
#pragma once

#include "models/apps/common.hpp"
#include "models/training/config.hpp"

namespace slender {

void train_command(const CommonOptions& options, const std::string& dataset,
                   const TrainConfig& config);

void fetch_command(const CommonOptions& options, const std::string& dataset);
void report_command(const CommonOptions& options, const std::filesystem::path& path);
void demo_command(const CommonOptions& options);

void doctor_command(const CommonOptions& options);

}  // namespace slender
