// Ctrl-C. A signal handler can reach only global state, so the one flag here is that.
#pragma once

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace slender {

constexpr int kInterruptedExitCode = 130;

struct Interrupted : std::runtime_error {
  using runtime_error::runtime_error;
};

inline void exit_on_interrupt() {
  std::signal(SIGINT, [](int /*signal*/) { _exit(kInterruptedExitCode); });
}

// From now on Ctrl-C, or a scheduler's SIGTERM, only sets the flag. A second Ctrl-C exits at once.
inline const std::atomic<bool>& defer_interrupts() {
  static std::atomic<bool> requested = false;
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int received) {
      if (requested.exchange(true) && received == SIGINT) _exit(kInterruptedExitCode);
    });
  }
  return requested;
}

}  // namespace slender
