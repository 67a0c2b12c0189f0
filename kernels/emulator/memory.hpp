// Emulated device memory: one reserved address range that is readable only while the device works,
// so the host crashes on touching it, as it would on a real card.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>

namespace slender::emulator {

class DeviceMemory {
 public:
  // Makes the memory accessible, and admits one host thread at a time.
  class Access {
   public:
    Access();
    ~Access();

   private:
    std::scoped_lock<std::mutex> lock_;
  };

  static DeviceMemory& instance();

  // Filled with NaN. Null when the card is full.
  void* allocate(std::size_t bytes);

  // False unless `block` came from allocate().
  bool release(void* block);

  // Whether all these bytes lie in one live allocation.
  bool holds(const void* start, std::size_t bytes);
  // Whether it lies in the reserved range at all. Takes no lock, so a running kernel may ask.
  bool spans(const void* address) const { return address >= base_ && address <= nowhere(); }
  // An address in that range that no allocation has.
  const void* nowhere() const { return base_ + reached_; }

 private:
  DeviceMemory();

  std::mutex mutex_;
  std::byte* base_;
  std::size_t reached_ = 0;  // addresses are never reused, so a stale pointer stays invalid
  std::size_t in_use_ = 0;
  std::map<const std::byte*, std::size_t> blocks_;
};

}  // namespace slender::emulator
