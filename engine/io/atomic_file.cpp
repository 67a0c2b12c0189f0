#include "engine/io/atomic_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

namespace slender {

// The random name keeps apart writers on different machines that share the folder.
AtomicFile::AtomicFile(std::filesystem::path target)
    : target_(std::move(target)),
      temporary_(target_.parent_path() / fmt::format(".{}.{:08x}.partial",
                                                     target_.filename().string(),
                                                     std::random_device{}())) {
  std::error_code left_to_fopen;
  std::filesystem::create_directories(target_.parent_path(), left_to_fopen);
  file_ = std::fopen(temporary_.c_str(), "wbxe");
  if (file_ == nullptr) fail();
}

AtomicFile::~AtomicFile() {
  std::fclose(file_);
  std::remove(temporary_.c_str());
}

void AtomicFile::remove_leftovers(const std::filesystem::path& target) {
  const std::string start = fmt::format(".{}.", target.filename().string());
  for (const auto& entry : std::filesystem::directory_iterator(target.parent_path())) {
    if (entry.path().filename().string().starts_with(start) &&
        entry.path().extension() == ".partial")
      std::filesystem::remove(entry);
  }
}

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void AtomicFile::commit() {
  if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0) fail();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
}

void AtomicFile::fail() const {
  throw std::runtime_error(
      fmt::format("{} could not be written: {}", target_.string(), std::strerror(errno)));
}

void write_atomically(const std::filesystem::path& target, std::string_view bytes) {
  AtomicFile file(target);
  file.write(bytes);
  file.commit();
}

}  // namespace slender
