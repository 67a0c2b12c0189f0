// Adds up the device's time in each kind of kernel, for `slender train --profile`.
#pragma once

#include <map>
#include <string_view>

#include "kernels/runtime/backend.hpp"

namespace slender {

// While one exists, its back end's steps run uncaptured, since a graph has no gaps to time.
class OpTimes final : public OpObserver {
 public:
  struct Total {
    Index calls = 0;
    double milliseconds = 0;
  };

  explicit OpTimes(Backend& backend) : backend_(backend), stopwatch_(backend.stopwatch()) {
    backend.observer = this;
  }
  OpTimes(const OpTimes&) = delete;
  OpTimes& operator=(const OpTimes&) = delete;
  ~OpTimes() override { backend_.observer = nullptr; }

  void begin(const char* op) override {
    if (pending_.size() == kMaxPending) totals();
    ++backend_.uncapturable_calls;
    pending_.emplace_back(op);
    stopwatch_->mark();
  }
  void end() override { stopwatch_->mark(); }

  // Waits for the device.
  const std::map<std::string_view, Total>& totals() {
    const std::vector<double> laps = stopwatch_->take_laps();
    for (std::size_t i = 0; i < pending_.size(); ++i) {
      ++totals_[pending_[i]].calls;
      totals_[pending_[i]].milliseconds += laps.at(2 * i);
    }
    pending_.clear();
    return totals_;
  }

 private:
  static constexpr std::size_t kMaxPending = 4096;

  Backend& backend_;
  std::unique_ptr<Stopwatch> stopwatch_;
  std::vector<std::string_view> pending_;
  std::map<std::string_view, Total> totals_;
};

}  // namespace slender
