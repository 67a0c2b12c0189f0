#pragma once

#include "engine/tensor.hpp"
#include "kernels/runtime/counter.hpp"

namespace slender {

// Owns a kernels::Counter that starts at zero. Copies share it.
class Counter {
 public:
  explicit Counter(const Device& device) : bits_(Tensor::from<std::int32_t>(device, {2}, {0, 0})) {}

  kernels::Counter* data() const { return static_cast<kernels::Counter*>(bits_.address()); }
  const Tensor& tensor() const { return bits_; }

 private:
  Tensor bits_;
};

}  // namespace slender
