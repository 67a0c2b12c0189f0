#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace slender {

// "1:05:09" or "5:09"
std::string clock_time(double seconds);

// Progress on stderr: a bar with the time left on a terminal, a plain line per update elsewhere.
class Progress {
 public:
  Progress(std::string label, int total, bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Without an estimate of the time left, all items are taken to cost the same.
  void update(int done, std::string_view detail, std::optional<double> seconds_left = {});

 private:
  std::string label_;
  int total_;
  bool quiet_;
  bool terminal_;
  int updates_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace slender
