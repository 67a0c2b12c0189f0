// The whole command line of an experiment's binary.
#pragma once

#include "models/apps/common.hpp"
#include "models/experiments/experiment.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): its header takes seconds to compile
class App;
}

namespace slender {

// `add_flags` may give the experiment flags of its own. Returns the exit code.
int run_experiment(const Experiment& experiment, int argc, const char* const* argv,
                   const std::function<void(CLI::App&)>& add_flags = {});

// The tables on stdout, and on stderr where the page is.
void print_report(const CommonOptions& options, const Report& report,
                  const std::filesystem::path& folder,
                  const std::vector<std::string>& missing = {});

}  // namespace slender
