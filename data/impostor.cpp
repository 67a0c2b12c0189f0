#include "data/impostor.hpp"

namespace slender {

std::string_view describe_impostor(std::string_view start) {
  if (start.empty()) return "empty; download it again";
  if (start.starts_with("version https://git-lfs")) {
    return "a Git LFS pointer, not the data; run `git lfs pull`";
  }
  const std::size_t text = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (text != std::string_view::npos && start[text] == '<') {
    return "an HTML or XML page, probably a server's error message; download it again";
  }
  if (start.starts_with("\x1F\x8B")) return "compressed twice; run gunzip on it once";
  if (start.starts_with("PK\x03\x04")) return "a zip archive or a PyTorch .pt file";
  if (start.starts_with("\x80\x02") || start.starts_with("\x80\x03") ||
      start.starts_with("\x80\x04") || start.starts_with("\x80\x05")) {
    return "a Python pickle or a PyTorch .pt file";
  }
  return {};
}

}  // namespace slender
