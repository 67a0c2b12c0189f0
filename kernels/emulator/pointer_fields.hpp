// Finds the pointers among a kernel's arguments, also inside plain structs, so that a launch can
// refuse host memory.
//
// C++20 has no reflection. Instead a specimen of the struct is built from values that convert to
// any field type, and to a marker address if that type is a pointer. Where the specimen holds the
// marker, the real argument holds a pointer.
#pragma once

#include <cstring>
#include <type_traits>
#include <vector>

namespace slender::emulator {

// Its lowest byte is not zero, or a false bool with a stale marker in its padding could pass for
// it.
alignas(256) inline char marker_space[128];
constexpr char* kPointerMarker = marker_space + 64;

template <class T, class... Fields>
T specimen(Fields... fields);

struct AnyField {
  template <class T>
  operator T() const {  // NOLINT(google-explicit-constructor): the conversion is the point
    return specimen<T>();
  }
};

template <class T, class... Fields>
T specimen(Fields... fields) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(kPointerMarker);
  } else if constexpr (std::is_aggregate_v<T> && requires { T{fields..., AnyField{}}; }) {
    return specimen<T>(fields..., AnyField{});
  } else {
    return T{fields...};
  }
}

template <class T>
void collect_pointers(const T& argument, std::vector<const void*>& pointers) {
  const auto word_at = [](const T& object, std::size_t offset) {
    const void* word = nullptr;
    std::memcpy(&word, reinterpret_cast<const char*>(&object) + offset, sizeof word);
    return word;
  };
  if constexpr (alignof(T) >= alignof(void*)) {
    constexpr std::size_t kBytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    const T marked = specimen<T>();
    for (std::size_t offset = 0; offset < kBytes; offset += sizeof(void*)) {
      if (word_at(marked, offset) == kPointerMarker) pointers.push_back(word_at(argument, offset));
    }
  }
}

}  // namespace slender::emulator
