#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "engine/nn/module.hpp"
#include "engine/ops/erank.hpp"
#include "models/training/evaluate.hpp"

namespace slender {

// Keeps a copy of a network's state from the epoch with the best validation accuracy.
class EarlyStopping {
 public:
  // Given a band, equally accurate epochs are told apart by how far their rank is from it. Easy
  // data is all classified right long before the rank has fallen.
  EarlyStopping(const Module& net, int patience, std::optional<RankBand> band = {})
      : patience_(patience), band_(band) {
    for (const NamedTensor& entry : net.state())
      pairs_.push_back({entry.name, entry.tensor, entry.tensor.clone()});
  }

  // Returns whether this epoch is the best so far. Only a strictly better accuracy renews patience.
  bool note(int epoch, const Evaluation& validation) {
    const bool better = validation.accuracy > best_.accuracy;
    epochs_waited_ = better ? 0 : epochs_waited_ + 1;
    const bool nearer = validation.accuracy == best_.accuracy && miss(validation) < miss(best_);
    if (!better && !nearer) return false;
    best_ = validation;
    best_epoch_ = epoch;
    return true;
  }

  void observe(int epoch, const Evaluation& validation) {
    if (!note(epoch, validation)) return;
    for (const Pair& pair : pairs_) pair.best.copy_from(pair.live);
  }

  void add_state_to(std::map<std::string, Tensor>& state) const {
    for (const Pair& pair : pairs_) state["best." + pair.name] = pair.best;
  }

  bool out_of_patience() const { return epochs_waited_ >= patience_; }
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

  float miss(const Evaluation& validation) const {
    return band_ ? std::max({band_->low - validation.rank, validation.rank - band_->high, 0.0F})
                 : 0;
  }

  std::vector<Pair> pairs_;
  int patience_;
  std::optional<RankBand> band_;
  int epochs_waited_ = 0;
  int best_epoch_ = 0;
  Evaluation best_{-1, 0};
};

}  // namespace slender
