#include "data/bytes.hpp"

#include <zlib.h>

#include <cerrno>
#include <cstring>

namespace slender {
namespace {

// The things that commonly stand under a data file's name.
std::string_view describe_impostor(std::string_view start) {
  if (start.empty()) return "empty";
  if (start.starts_with("version https://git-lfs"))
    return "a Git LFS pointer, not the data; run `git lfs pull`";
  const std::size_t text = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (text != std::string_view::npos && start[text] == '<') {
    return "an HTML or XML page, probably a server's error message; download it again";
  }
  if (start.starts_with("\x1F\x8B")) return "compressed once more than expected; run gunzip on it";
  if (start.starts_with("PK\x03\x04")) return "a zip archive or a PyTorch .pt file";
  if (start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5)
    return "a Python pickle or a PyTorch .pt file";
  return {};
}

}  // namespace

// zlib passes a file that is not compressed straight through.
ByteSource open_bytes(const std::filesystem::path& file) {
  const std::string name = file.string();
  std::error_code error;
  const auto stored = static_cast<Index>(std::filesystem::file_size(file, error));
  if (error) throw InputError("{} cannot be read: {}", name, error.message());
  gzFile opened = gzopen(file.c_str(), "rbe");
  if (opened == nullptr) throw InputError("{} cannot be read: {}", name, std::strerror(errno));

  const auto read = [name, stream = std::shared_ptr<gzFile_s>(opened, gzclose)](void* target,
                                                                                Index count) {
    const auto got = static_cast<Index>(gzfread(target, 1, count, stream.get()));
    int status = Z_OK;
    gzerror(stream.get(), &status);
    if (status == Z_BUF_ERROR)
      throw InputError("{} is truncated: its gzip stream ends early; download it again", name);
    if (status == Z_ERRNO) throw InputError("{} cannot be read: {}", name, std::strerror(errno));
    if (status != Z_OK)
      throw InputError("{} is corrupt: its gzip stream is damaged; download it again", name);
    return got;
  };
  return {name, stored * (gzdirect(opened) != 0 ? 1 : kMaxInflation), read};
}

void refuse_format(const std::string& name, std::string_view start, std::string_view expected) {
  const std::string_view impostor = describe_impostor(start);
  if (impostor.empty()) throw InputError("{} is not {}", name, expected);
  throw InputError("{} is {}. Slender needs {}", name, impostor, expected);
}

}  // namespace slender
