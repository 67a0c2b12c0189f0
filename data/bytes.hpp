// Where the parsers get their bytes: a file, gzipped or not, or an entry of an archive.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "engine/io/elements.hpp"

namespace slender {

// The most that deflate can expand its input by.
constexpr Index kMaxInflation = 1032;

ByteSource open_bytes(const std::filesystem::path& file);

// Calls visit(the entry's name without its folders, its bytes) for each file of a .tar, .tar.gz or
// .zip.
void for_each_entry(const std::filesystem::path& file,
                    const std::function<void(const std::string&, const ByteSource&)>& visit);

std::string lower_case(std::string_view text);

// For a message: the first few, with commas between.
std::string listed(const std::vector<std::string>& names);

}  // namespace slender
