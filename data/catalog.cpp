#include "data/catalog.hpp"

#include <cstdlib>

#include "data/idx.hpp"
#include "data/synthetic.hpp"

namespace slender {
namespace {

namespace fs = std::filesystem;

struct NamedSet {
  std::string_view name;
  std::string_view torchvision_folder;
  std::string_view hint;
};

constexpr NamedSet kNamedSets[] = {
    {"mnist", "MNIST", ""},
    {"fashion-mnist", "FashionMNIST", "\nOn Debian and Ubuntu: apt install dataset-fashion-mnist"},
};

fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache != '\0') return fs::path(cache) / "slender";
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".cache" / "slender" : fs::path();
}

Dataset load_named(const NamedSet& set, const fs::path& data_dir) {
  std::string searched;
  for (const fs::path& root : {data_dir, cache_folder(), fs::path("/usr/share/datasets")}) {
    if (root.empty()) continue;
    for (const fs::path& folder : {root / set.name, root / set.torchvision_folder,
                                   root / set.name / set.torchvision_folder}) {
      if (holds_idx_files(folder)) return read_idx_folder(folder);
    }
    searched += fmt::format("\n  {}", (root / set.name).string());
  }
  throw MissingDataset(
      "{} was not found. Put train-images-idx3-ubyte, train-labels-idx1-ubyte, "
      "t10k-images-idx3-ubyte and t10k-labels-idx1-ubyte, raw or gzipped, in one of:{}{}",
      set.name, searched, set.hint);
}

}  // namespace

Dataset load_dataset(const std::string& name_or_path, const fs::path& data_dir,
                     std::uint64_t seed) {
  if (name_or_path == "synthetic") return make_synthetic(seed);
  std::string names = "synthetic";
  for (const NamedSet& set : kNamedSets) {
    if (name_or_path == set.name) return load_named(set, data_dir);
    names += fmt::format(", {}", set.name);
  }
  if (std::error_code unreadable; fs::is_directory(name_or_path, unreadable))
    return read_idx_folder(name_or_path);
  throw InputError("--dataset: '{}' is neither a folder of IDX files nor one of {}", name_or_path,
                   names);
}

}  // namespace slender
