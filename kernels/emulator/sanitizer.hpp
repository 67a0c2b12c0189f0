// AddressSanitizer's manual interface, or nothing in a build without it.
#pragma once

#include <cstddef>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace slender::emulator::asan {

#ifdef __SANITIZE_ADDRESS__
constexpr auto forbid = __asan_poison_memory_region;
constexpr auto allow = __asan_unpoison_memory_region;
constexpr auto start_switch = __sanitizer_start_switch_fiber;
constexpr auto finish_switch = __sanitizer_finish_switch_fiber;
#else
inline void forbid(const void* /*start*/, std::size_t /*bytes*/) {}
inline void allow(const void* /*start*/, std::size_t /*bytes*/) {}
inline void start_switch(void** /*saved*/, const void* /*stack*/, std::size_t /*bytes*/) {}
inline void finish_switch(void* /*saved*/, const void** /*stack*/, std::size_t* /*bytes*/) {}
#endif

}  // namespace slender::emulator::asan
