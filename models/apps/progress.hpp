#pragma once

#include <chrono>
#include <string>

namespace slender {

// Progress on stderr: a bar with the time left on a terminal, a plain line per update elsewhere.
class Progress {
 public:
  Progress(std::string label, int total, bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(int done, std::string_view detail);

 private:
  std::string label_;
  int total_;
  bool quiet_;
  bool terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace slender
