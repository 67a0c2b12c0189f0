// Reads a text file a line at a time.
#pragma once

#include <iconv.h>

#include <utility>

#include "data/files/input_file.hpp"

namespace slender::table {

constexpr std::size_t kMaxLineBytes = std::size_t{64} << 20;

struct Line {
  Index number = 0;  // from 1
  std::string text;
};

class LineReader {
 public:
  // Excel's "Unicode text" and PowerShell's output are UTF-16, and say so with a byte-order mark.
  explicit LineReader(const InputFile& file) : source_(file.open()), bytes_(source_.read_text(3)) {
    if (bytes_ == "\xEF\xBB\xBF") bytes_.clear();
    if (bytes_.starts_with("\xFF\xFE") || bytes_.starts_with("\xFE\xFF"))
      from_utf16_.reset(iconv_open("UTF-8", "UTF-16"));
  }

  // As UTF-8, whichever way it ends. Passes over empty lines. False at the end of the file.
  bool read(Line& line) {
    line.number = number_;
    line.text.clear();
    while (position_ < text_.size() || refill()) {
      const std::string_view rest = std::string_view(text_).substr(position_);
      const std::string_view to_line_feed = rest.substr(0, rest.find('\n'));
      const std::string_view run = to_line_feed.substr(0, to_line_feed.find('\r'));
      line.text += run;
      position_ += std::max<std::size_t>(run.size(), 1);
      const char c = rest.front();
      const bool second_half_of_crlf = std::exchange(previous_, c) == '\r' && c == '\n';
      if (run.empty() && !second_half_of_crlf) {
        ++number_;
        if (!line.text.empty()) return true;
        line.number = number_;
      }
      if (line.text.size() > kMaxLineBytes)
        throw InputError("{}, line {}: over the limit of {} MiB for a line", source_.name, number_,
                         kMaxLineBytes >> 20);
    }
    return !line.text.empty();
  }

 private:
  // Replaces the text with the next stretch of the file. False at the end.
  bool refill() {
    bytes_ += source_.read_text(1 << 16);
    text_ = from_utf16_ ? take_utf16() : std::exchange(bytes_, {});
    position_ = 0;
    total_ += std::ssize(text_);
    if (total_ > 4 * kMaxDataBytes)
      throw InputError("{} is over the limit of {} GiB of text", source_.name, kMaxDataBytes >> 28);
    return !text_.empty();
  }

  // Leaves a last character that is not whole yet.
  std::string take_utf16() {
    std::string text(2 * bytes_.size(), '\0');
    char* in = bytes_.data();
    char* out = text.data();
    std::size_t in_left = bytes_.size();
    std::size_t out_left = text.size();
    iconv(from_utf16_.get(), &in, &in_left, &out, &out_left);
    if (in_left > 0 && in_left == bytes_.size())
      throw InputError("{} starts as UTF-16 but is damaged", source_.name);
    bytes_.erase(0, bytes_.size() - in_left);
    return text.substr(0, text.size() - out_left);
  }

  ByteSource source_;
  std::string bytes_;  // read, but not yet decoded
  std::unique_ptr<void, int (*)(void*)> from_utf16_{nullptr, iconv_close};
  std::string text_;
  std::size_t position_ = 0;
  char previous_ = '\0';
  Index number_ = 1;
  Index total_ = 0;
};

}  // namespace slender::table
