// The subcommands of `slender`, after parsing.
#pragma once

#include "models/apps/train_request.hpp"

namespace slender {

struct TrainOutput {
  std::string folder;
  bool resume = false;
  bool overwrite = false;
  bool profile = false;
};

// A run, and the samples to apply it to: those of `input`, or without one its own test part.
struct RunInput {
  std::string run;
  std::string input;
  ReadOptions reading;
};

struct ProfileRequest {
  RunInput of_run;
  std::string architecture;
  std::string weights;
  int max_images = 2'000;
  bool per_class = false;
  std::string report;
};

void train_command(const CommonOptions& options, const TrainRequest& request,
                   const TrainOutput& output);
void eval_command(const CommonOptions& options, const RunInput& request);
void predict_command(const CommonOptions& options, const RunInput& request, const std::string& out);
void embed_command(const CommonOptions& options, const RunInput& request, const std::string& out,
                   std::optional<int> dims);
void dim_command(const CommonOptions& options, const std::string& file, const ReadOptions& reading,
                 const std::string& report_folder);
void profile_command(const CommonOptions& options, const ProfileRequest& request);
void fetch_command(const CommonOptions& options, const std::string& dataset);
void report_command(const CommonOptions& options, const std::filesystem::path& path);
void demo_command(const CommonOptions& options);
void doctor_command(const CommonOptions& options);

}  // namespace slender
