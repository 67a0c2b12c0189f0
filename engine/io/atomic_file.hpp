// Writes a file so that a crash or a full disk leaves either the old contents or all of the new.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace slender {

class AtomicFile {
 public:
  // Creates the folders on the way. Failures throw a std::runtime_error that names the file.
  explicit AtomicFile(std::filesystem::path target);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  // What killed writers of this file left behind. Only for a caller that holds a lock on it.
  static void remove_leftovers(const std::filesystem::path& target);

  void write(std::string_view bytes);
  // Until this is called, the target is untouched.
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

void write_atomically(const std::filesystem::path& target, std::string_view bytes);

}  // namespace slender
