#include "kernels/runtime/device.hpp"

#include <stdexcept>

#include "kernels/runtime/cpu.hpp"

namespace slender {

Device Device::cpu(int threads) {
  const auto backend = std::make_shared<Cpu>(threads);
  return {backend, backend.get(), nullptr};
}

#if !SLENDER_CUDA  // otherwise in cuda.cpp
GpuSurvey survey_gpus() { return {{}, "this build was made without the CUDA toolkit"}; }

Device Device::cuda(int /*ordinal*/, Precisions /*precisions*/) {
  throw std::runtime_error(survey_gpus().why_none);
}
#endif

}  // namespace slender
