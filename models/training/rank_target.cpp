#include "models/training/rank_target.hpp"

#include <algorithm>
#include <cmath>

#include "engine/ops/reshape.hpp"

namespace slender {

float eq3_rank(const Parts& parts) {
  const float input_rank = erank(flatten(parts.train.slice(0, 2'000).images)).item();
  return std::sqrt(static_cast<float>(parts.classes - 1) * input_rank);
}

RankTarget choose_rank_target(const RankRequest& request, float eq3, int classes) {
  if (request.band) return {eq3, (request.band->low + request.band->high) / 2, *request.band};
  const auto cap = static_cast<float>(std::max(15, classes - 1));
  const float target = request.target.value_or(request.uncapped ? eq3 : std::min(eq3, cap));
  return {eq3, target, RankBand::around(target)};
}

void check_reachable(const RankBand& band, int batch_size, int representation_width) {
  const int reachable = std::min(batch_size - 1, representation_width);
  if (band.low > static_cast<float>(reachable)) {
    throw InputError(
        "the rank band starts at {:.3g}, but a batch of {} representations of width {} has rank {} "
        "at most; lower --target-rank or --rank-band, or use larger batches",
        band.low, batch_size, representation_width, reachable);
  }
}

}  // namespace slender
