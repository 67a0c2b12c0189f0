// The options that every binary takes, and what follows from them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/error.hpp"
#include "kernels/runtime/device.hpp"

namespace slender {

struct CommonOptions {
  // A line on stderr, unless --quiet.
  template <class... Args>
  void note(fmt::format_string<Args...> message, Args&&... args) const {
    if (!quiet) fmt::print(stderr, "{}\n", fmt::format(message, std::forward<Args>(args)...));
  }

  std::string device = "auto";
  int threads = 0;
  std::optional<Precision> precision;
  std::filesystem::path data_dir;
  bool json = false;
  bool quiet = false;
};

// Opens the device that the options name, and says which and why.
Device open_device(const CommonOptions& options);

}  // namespace slender
