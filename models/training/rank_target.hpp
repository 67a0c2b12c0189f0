// Chooses the band of effective ranks that IDRR aims for.
#pragma once

#include <optional>

#include "data/part.hpp"
#include "engine/ops/erank.hpp"

namespace slender {

// With nothing set, the target is the paper's Eq. 3 capped at max(15, classes - 1).
struct RankRequest {
  bool uncapped = false;
  std::optional<float> target{};
  std::optional<RankBand> band{};
};

struct RankTarget {
  float eq3;
  float target;  // the band's middle, if the band was given
  RankBand band;
};

// Eq. 3: sqrt((classes - 1) erank(X)), on the first 2,000 training samples.
float eq3_rank(const Parts& parts);

RankTarget choose_rank_target(const RankRequest& request, float eq3, int classes);

// Refuses a band that no batch could reach.
void check_reachable(const RankBand& band, int batch_size, int representation_width);

}  // namespace slender
