#include "kernels/runtime/cpu.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#ifdef __SSE2__
#include <pmmintrin.h>
#endif

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "kernels/runtime/cores.hpp"
#include "kernels/runtime/cpu_check.hpp"
#include "kernels/runtime/team.hpp"
#include "kernels/runtime/vectors.hpp"

namespace slender {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = 2 << 20;

// Large blocks ask for huge pages, since a convolution reads from more pages at once than the
// processor keeps addresses for. Blocks of a power-of-two size would lie so that they compete for
// the same places in the cache, hence the padding. It is never touched, so it takes no memory.
void* allocate_on_host(std::size_t bytes) {
  constexpr std::size_t kPadding = 36 << 10;
  void* block = nullptr;
  if (bytes < kHugePage) return posix_memalign(&block, kCacheLine, bytes) == 0 ? block : nullptr;
  if (bytes > PTRDIFF_MAX || posix_memalign(&block, kHugePage, bytes + kPadding) != 0)
    return nullptr;
  madvise(block, bytes, MADV_HUGEPAGE);  // only advice, so a refusal does no harm
  return block;
}

Pool::Source host_memory() {
  return {allocate_on_host, [](void* block) { std::free(block); }};
}

// Restores the caller's mode on exit: a library must not change how its host program rounds.
class FlushDenormals {
#ifdef __SSE2__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#elif defined(__aarch64__)
 public:
  FlushDenormals() {
    constexpr std::uint64_t kFlushToZero = 1 << 24;
    asm volatile("mrs %0, fpcr" : "=r"(saved_));
    set_mode(saved_ | kFlushToZero);
  }
  ~FlushDenormals() { set_mode(saved_); }

 private:
  static void set_mode(std::uint64_t mode) {
    asm volatile("msr fpcr, %0" : : "r"(mode) : "memory");
  }

  std::uint64_t saved_ = 0;
#endif
};

class HostStopwatch final : public Stopwatch {
 public:
  void mark() override { marks_.push_back(Clock::now()); }

  std::vector<double> take_laps() override {
    std::vector<double> laps;
    for (std::size_t i = 1; i < marks_.size(); ++i) {
      laps.push_back(std::chrono::duration<double, std::milli>(marks_[i] - marks_[i - 1]).count());
    }
    marks_.clear();
    return laps;
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::vector<Clock::time_point> marks_;
};

}  // namespace

Cpu::Cpu(int threads)
    : Backend(host_memory(), {.dense = Precision::fp32, .conv = Precision::fp32}),
      scratch_(threads > 0 ? threads : usable_cores()) {}

void Cpu::run_shares(Index count, Index grain, const std::function<void(Share)>& body) const {
  const Index worth_having = count / std::max<Index>(grain, 1);
  const auto workers = static_cast<int>(std::clamp<Index>(worth_having, 1, threads()));
  const auto run_share = [&](int worker) {
    [[maybe_unused]] const FlushDenormals flush;
    body({count * worker / workers, count * (worker + 1) / workers, worker});
  };
  run_side_by_side(workers, std::cref(run_share));
}

float* Cpu::scratch(int worker, Index count) {
  Scratch& own = scratch_[worker];
  if (own.count < count) own = {allocate<float>(count), count};
  return own.data.get();
}

std::string Cpu::description() const {
  return fmt::format("{} thread{}, {}-bit vectors", threads(), threads() == 1 ? "" : "s",
                     cpu_vector_bits());
}

void Cpu::copy(void* target, const void* source, std::size_t bytes, Copy /*direction*/) {
  constexpr Index kBytesForAThread = 256 << 10;
  auto* to = static_cast<char*>(target);
  const auto* from = static_cast<const char*>(source);
  const bool overlap =
      std::less<const char*>()(from, to + bytes) && std::less<const char*>()(to, from + bytes);
  if (overlap) {
    std::memmove(to, from, bytes);
    return;
  }
  parallel_for(static_cast<Index>(bytes), kBytesForAThread, [&](Share share) {
    std::copy(from + share.begin, from + share.end, to + share.begin);
  });
}

std::unique_ptr<Stopwatch> Cpu::stopwatch() { return std::make_unique<HostStopwatch>(); }

}  // namespace slender
