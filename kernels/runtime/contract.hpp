// What every kernel contract includes. A contract is a struct of pointers and shapes with one `run`
// per back end; Device::run picks between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

// Marks arithmetic that both back ends share, so that they cannot drift apart.
#ifdef __CUDACC__
#define SLENDER_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define SLENDER_HOST_DEVICE [[gnu::always_inline]] inline
#endif

namespace slender {

class Cpu;
class Cuda;

// Element counts and offsets. A single dimension is an int.
using Index = std::int64_t;

// Bytes on some device, which return to their pool with the last copy of this handle.
using Memory = std::shared_ptr<void>;

SLENDER_HOST_DEVICE constexpr auto ceil_div(auto count, auto size) {
  return (count + size - 1) / size;
}

SLENDER_HOST_DEVICE constexpr auto round_up(auto count, auto size) {
  return ceil_div(count, size) * size;
}

}  // namespace slender
