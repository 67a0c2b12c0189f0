// Where the parsers get their bytes: a file, gzipped or not, or an entry of an archive.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "engine/error.hpp"
#include "kernels/runtime/contract.hpp"

namespace slender {

// No single array or table that is read may take more memory than this.
constexpr Index kMaxDataBytes = Index{16} << 30;
// The most that deflate can expand its input by.
constexpr Index kMaxInflation = 1032;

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

ByteSource open_bytes(const std::filesystem::path& file);

// Calls visit(the entry's name without its folders, its bytes) for each file of a .tar, .tar.gz or
// .zip.
void for_each_entry(const std::filesystem::path& archive,
                    const std::function<void(const std::string&, const ByteSource&)>& visit);

// Throws, saying that the file is not `expected` and, if its first bytes tell, what it is instead.
[[noreturn]] void refuse_format(const std::string& name, std::string_view start,
                                std::string_view expected);

}  // namespace slender
