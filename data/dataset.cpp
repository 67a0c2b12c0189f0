#include "data/dataset.hpp"

namespace slender {

Dataset Dataset::on(const Device& device) const {
  if (train.features.device().name() == device.name()) return *this;
  Dataset moved = *this;
  for (Samples* part : {&moved.train, &moved.test}) {
    *part = {part->features.to(device), part->labels.to(device)};
  }
  device.backend().synchronize();  // other streams may read it next
  return moved;
}

}  // namespace slender
