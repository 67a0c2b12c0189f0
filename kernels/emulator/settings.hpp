// Which card the emulator pretends to be, and in which order it runs warps and lanes.
#pragma once

#include <cuda_runtime.h>

#include <string_view>

namespace slender::emulator {

enum class Order { forward, reversed, shuffled };

struct Settings {
  cudaDeviceProp card;
  Order order;
};

// "t4", "a100", "rtx3090" or "h100".
cudaDeviceProp card_named(std::string_view name);

// Starts from SLENDER_EMULATED_GPU (default h100) and SLENDER_EMULATED_ORDER (default shuffled).
Settings& settings();

}  // namespace slender::emulator
