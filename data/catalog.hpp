// Finds and loads a data set by the name or path that a user gave.
#pragma once

#include <filesystem>
#include <string>

#include "data/dataset.hpp"

namespace slender {

// A named set is in none of the places searched. The message lists them.
class MissingDataset : public InputError {
 public:
  using InputError::InputError;
};

// Named sets are looked for in `data_dir` unless it is empty, then in the user's cache, then in
// /usr/share/datasets. Only the synthetic set uses the seed.
Dataset load_dataset(const std::string& name_or_path, const std::filesystem::path& data_dir,
                     std::uint64_t seed);

}  // namespace slender
