#pragma once

#include "engine/counter.hpp"
#include "engine/optim/optimizer.hpp"

namespace slender {

// PyTorch's defaults, except that there is no weight decay unless asked for.
struct AdamWOptions {
  float learning_rate = 1e-3F;
  double beta1 = 0.9;  // doubles, since what matters is their distance from 1
  double beta2 = 0.999;
  float epsilon = 1e-8F;
  float weight_decay = 0;
};

class AdamW final : public Optimizer {
 public:
  explicit AdamW(const std::vector<Tensor>& parameters, const AdamWOptions& options = {});

  std::vector<Tensor> state() const override { return {means_, variances_, steps_.tensor()}; }

 private:
  void update(const Tensor& values, const Tensor& gradients, const Tensor& learning_rate) override;

  AdamWOptions options_;
  Tensor means_;
  Tensor variances_;
  Counter steps_;
};

}  // namespace slender
