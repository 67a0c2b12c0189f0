// A libFuzzer target for the parser that SLENDER_FUZZ_FORMAT names. Its last argument is the
// corpus.
#include "tests/support/parsers.hpp"
#include "tests/support/temporary_folder.hpp"

using slender::test::Format;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (std::filesystem::is_directory(corpus))
    std::ofstream(corpus / "seed", std::ios::binary) << valid_file(Format::SLENDER_FUZZ_FORMAT);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const slender::test::TemporaryFolder folder;
  parse_as(Format::SLENDER_FUZZ_FORMAT, {bytes, size}, folder.path);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
