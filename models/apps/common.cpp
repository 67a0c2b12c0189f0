#include "models/apps/common.hpp"

#include <charconv>

namespace slender {
namespace {

int cuda_ordinal(std::string_view name) {
  if (name == "cuda") return 0;
  constexpr std::string_view kPrefix = "cuda:";
  if (name.starts_with(kPrefix)) {
    int ordinal = -1;
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + kPrefix.size(), end, ordinal).ptr == end && ordinal >= 0)
      return ordinal;
  }
  throw InputError("--device: '{}' is not auto, cpu, cuda or cuda:N", name);
}

Device open_gpu(int ordinal, const CommonOptions& options) {
  const GpuSurvey gpus = survey_gpus();
  if (gpus.names.empty()) throw InputError("--device {}: {}", options.device, gpus.why_none);
  if (ordinal >= std::ssize(gpus.names)) {
    throw InputError("--device {}: the last GPU here is cuda:{}", options.device,
                     gpus.names.size() - 1);
  }
  const auto& asked = options.precision;
  return Device::cuda(ordinal, asked ? Precisions{*asked, *asked} : Precisions{});
}

std::pair<Device, std::string> choose(const CommonOptions& options) {
  if (options.device == "cpu") return {Device::cpu(options.threads), "as asked"};
  if (options.device != "auto")
    return {open_gpu(cuda_ordinal(options.device), options), "as asked"};

  std::string why_not = survey_gpus().why_none;
  if (why_not.empty()) {
    try {
      return {open_gpu(0, options), "the first GPU found"};
    } catch (const std::runtime_error& error) {  // full, say, or older than this build supports
      why_not = error.what();
    }
  }
  return {Device::cpu(options.threads), fmt::format("no usable GPU: {}", why_not)};
}

}  // namespace

Device open_device(const CommonOptions& options) {
  const auto [device, reason] = choose(options);
  const Backend& backend = device.backend();
  options.note("Device: {} ({}); {}", device.name(), backend.description(), reason);
  if (options.precision && *options.precision != backend.precisions.dense) {
    options.note("It has no {} arithmetic, so this runs in fp32.", name_of(*options.precision));
  }
  return device;
}

}  // namespace slender
