#include "models/apps/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

namespace slender {
namespace {

constexpr int kBarWidth = 12;
constexpr const char* kClearLine = "\r\033[K";

// A line that wrapped could not be redrawn, so the terminal is told to cut it off instead.
constexpr const char* kWrapOff = "\033[?7l";
constexpr const char* kWrapOn = "\033[?7h";

}  // namespace

Progress::Progress(std::string label, int total, bool quiet)
    : label_(std::move(label)),
      total_(total),
      quiet_(quiet),
      terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (terminal_ && !quiet_) std::fputs(kClearLine, stderr);
}

void Progress::update(int done, std::string_view detail) {
  if (quiet_) return;
  if (!terminal_) return fmt::print(stderr, "{} {}/{}: {}\n", label_, done, total_, detail);

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const double share = static_cast<double>(done) / total_;
  const auto left = static_cast<long>(elapsed.count() * (1 - share) / share);
  const std::string bar(static_cast<std::size_t>(share * kBarWidth), '#');
  fmt::print(stderr, "{}{}{} [{:<{}}] {}/{}, {}:{:02} left: {}{}", kClearLine, kWrapOff, label_,
             bar, kBarWidth, done, total_, left / 60, left % 60, detail, kWrapOn);
}

}  // namespace slender
