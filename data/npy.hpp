// NumPy's .npy format: a magic string, a header that is a Python dictionary, and the raw values.
#pragma once

#include <filesystem>

#include "engine/io/elements.hpp"

namespace slender {

// Leaves the source at the first value.
StoredArray read_npy_header(const ByteSource& source);

// Atomically, from a float32 tensor.
void write_npy(const std::filesystem::path& file, const Tensor& tensor);

}  // namespace slender
