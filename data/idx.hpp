// MNIST's file format, raw or gzipped: two zero bytes, a type, a rank, big-endian extents, values.
#pragma once

#include <filesystem>

#include "data/dataset.hpp"

namespace slender {

// Files that hold more than this are refused on reading their header.
constexpr Index kMaxIdxBytes = Index{4} << 30;

// A uint8 tensor on the CPU.
Tensor read_idx(const std::filesystem::path& file);

// Whether any of the four MNIST-style files is in the folder or, as torchvision has it, in raw/.
bool holds_idx_files(const std::filesystem::path& folder);

Dataset read_idx_folder(const std::filesystem::path& folder);

}  // namespace slender
