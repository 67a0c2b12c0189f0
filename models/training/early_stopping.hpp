#pragma once

#include <map>

#include "engine/nn/module.hpp"

namespace slender {

// Keeps a copy of a network's state from the epoch with the best validation accuracy.
class EarlyStopping {
 public:
  EarlyStopping(const Module& net, int patience) : patience_(patience) {
    for (const NamedTensor& entry : net.state())
      pairs_.push_back({entry.name, entry.tensor, entry.tensor.clone()});
  }

  // Only a strictly better accuracy counts. Returns whether it was.
  bool note(int epoch, double accuracy) {
    last_epoch_ = epoch;
    if (!(accuracy > best_accuracy_)) return false;
    best_accuracy_ = accuracy;
    best_epoch_ = epoch;
    return true;
  }

  void observe(int epoch, double accuracy) {
    if (!note(epoch, accuracy)) return;
    for (const Pair& pair : pairs_) pair.best.copy_from(pair.live);
  }

  void add_state_to(std::map<std::string, Tensor>& state) const {
    for (const Pair& pair : pairs_) state["best." + pair.name] = pair.best;
  }

  bool out_of_patience() const { return last_epoch_ - best_epoch_ >= patience_; }
  int best_epoch() const { return best_epoch_; }

  void restore_best() const {
    for (const Pair& pair : pairs_) pair.live.copy_from(pair.best);
  }

 private:
  struct Pair {
    std::string name;
    Tensor live;
    Tensor best;
  };

  std::vector<Pair> pairs_;
  int patience_;
  int last_epoch_ = 0;
  int best_epoch_ = 0;
  double best_accuracy_ = -1;
};

}  // namespace slender
