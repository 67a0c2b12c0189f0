#pragma once

#include "engine/random.hpp"
#include "tests/support/array.hpp"

namespace slender::test {

// x after the dropout that DeviceRandom(device, seed) gives at this turn, drawn on the host.
inline Array dropped(Array x, double rate, int seed, int turn = 0) {
  HostRandom random(seed, Purpose::noise, turn);
  for (double& value : x.values) value *= random.word() * 0x1p-32 < rate ? 0 : 1 / (1 - rate);
  return x;
}

}  // namespace slender::test
