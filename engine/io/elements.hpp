// Turns the numbers of a file, in whatever type they were stored, into a tensor on the CPU.
#pragma once

#include <functional>
#include <string>

#include "engine/tensor.hpp"

namespace slender {

// No single array or table that is read may take more memory than this.
constexpr Index kMaxDataBytes = Index{16} << 30;

struct ByteSource {
  // Up to `count` bytes.
  std::string read_text(Index count) const {
    std::string text(count, '\0');
    text.resize(read(text.data(), count));
    return text;
  }

  std::string name;  // for messages
  Index max_size;    // known without reading, so that a header's claim can be checked against it
  // Returns fewer than `count` only at the end. Throws InputError for damage.
  std::function<Index(void* target, Index count)> read;
};

// Throws, saying that the file is not `expected` and, if its first bytes tell, what it is instead.
[[noreturn]] void refuse_format(const std::string& name, std::string_view start,
                                std::string_view expected);

struct StoredArray {
  enum class Kind { floating, brain_floating, signed_integer, unsigned_integer };

  // The narrowest of uint8, float32 and float64 that holds the values, as far as any does.
  DType exact_dtype() const;
  // Refuses a claim that is empty, over the limits or more than `available` bytes, and so before
  // any memory is taken.
  Shape checked_shape(const std::string& name, Index available, DType as) const;
  Tensor read(const ByteSource& source, DType as) const;

  Kind kind;
  int size;  // of an element, in bytes
  std::vector<Index> extents;
  bool big_endian = false;
  bool column_major = false;
};

}  // namespace slender
