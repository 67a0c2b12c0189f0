// SLENDER_TEST_DEVICE=cuda runs the tests on the GPU, or in slender-tests-emulated on the emulator.
#define CATCH_CONFIG_RUNNER
#include <cstdlib>

#include "tests/support/catch.hpp"
#include "tests/support/op_case.hpp"

namespace slender::test {

bool on_cuda() {
  const char* name = std::getenv("SLENDER_TEST_DEVICE");
  return name != nullptr && std::string_view(name) == "cuda";
}

// Three threads, so that shares are uneven.
Device test_device(Precision precision) {
  return on_cuda() ? Device::cuda(0, {precision, precision}) : Device::cpu(3);
}

}  // namespace slender::test

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  if (slender::test::on_cuda() && slender::survey_gpus().names.empty()) {
    fmt::print("Skipped: {}.\n", slender::survey_gpus().why_none);
    return kSkipped;
  }
  return Catch::Session().run(argc, argv) == 0 ? 0 : 1;
}
