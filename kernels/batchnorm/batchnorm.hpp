// Batch norm over the rows of x (rows x channels), fused with an optional ReLU and dropout:
//   y = dropout(relu(gamma (x - mean) / sqrt(variance + epsilon) + beta)).
// An NHWC image batch is such a matrix, with a row per pixel.
#pragma once

#include <cmath>

#include "kernels/batchnorm/moments.hpp"
#include "kernels/elementwise/elementwise.hpp"
#include "kernels/runtime/philox.hpp"

namespace slender::kernels {

// One channel's arithmetic.
struct ChannelNorm {
  SLENDER_HOST_DEVICE float standardise(float x) const { return (x - mean) * inverse_deviation; }

  // An explicit fma, so that the backward pass finds exactly the forward pass's signs.
  SLENDER_HOST_DEVICE float operator()(float x) const { return fmaf(standardise(x), gamma, beta); }

  float mean;
  float inverse_deviation;
  float gamma;
  float beta;
};

// What the forward and backward passes share.
struct Normalisation {
  SLENDER_HOST_DEVICE ChannelNorm channel(int c) const {
    return {means[c], inverse_deviations[c], gammas[c], betas[c]};
  }

  const float* x;
  Index rows;
  int channels;
  const float* gammas;
  const float* betas;
  float* means;  // the forward pass writes these two
  float* inverse_deviations;
  bool batch_statistics;  // else the running ones
  bool relu;
  float dropout_rate;  // above 0 only with the ReLU
};

struct BatchNorm {
  static constexpr float kEpsilon = 1e-5F;
  static constexpr float kMomentum = 0.1F;

  SLENDER_HOST_DEVICE ChannelNorm with_statistics(int c, float mean, float variance) const {
    // An overflowed variance must not pass for a channel that normalises to zero.
    const float inverse = variance < INFINITY ? 1 / sqrtf(variance + kEpsilon) : NAN;
    return {mean, inverse, norm.gammas[c], norm.betas[c]};
  }

  // Fixes a channel's statistics. `batch` is ignored where the running ones are used.
  SLENDER_HOST_DEVICE void settle(int c, const Moments& batch) const {
    const ChannelNorm channel =
        norm.batch_statistics
            ? with_statistics(c, batch.mean, batch.squared_deviation / batch.count)
            : with_statistics(c, running_means[c], running_variances[c]);
    norm.means[c] = channel.mean;
    norm.inverse_deviations[c] = channel.inverse_deviation;
    if (update_running) {
      const float unbiased = batch.squared_deviation / (batch.count - 1);
      running_means[c] += kMomentum * (batch.mean - running_means[c]);
      running_variances[c] += kMomentum * (unbiased - running_variances[c]);
    }
  }

  Normalisation norm;
  float* y;
  float* running_means;
  float* running_variances;
  bool update_running;
  RandomSource random{};  // for dropout

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

// With g the gradient at the normalised value and u the standardised input:
//   dbeta = sum g,  dgamma = sum g u,  dx = gamma / deviation (g - mean g - u mean(g u)).
// The two means drop out where the statistics were the running ones.
struct BatchNormBackward {
  // Dropout needs no mask here: after a ReLU, an output is positive just where both let it pass.
  // Without dropout, `output` may be the normalised value, which saves reading y.
  SLENDER_HOST_DEVICE float through_activation(float gradient, float output) const {
    return norm.relu && output <= 0 ? 0 : gradient * (1 / (1 - norm.dropout_rate));
  }

  SLENDER_HOST_DEVICE float input_gradient(const ChannelNorm& channel, float x, float g,
                                           float dgamma, float dbeta) const {
    const float per_row = norm.batch_statistics ? 1 / static_cast<float>(norm.rows) : 0;
    return channel.gamma * channel.inverse_deviation *
           (g - per_row * (dbeta + channel.standardise(x) * dgamma));
  }

  Normalisation norm;
  const float* y;  // read only with dropout
  const float* dy;
  float* dx;
  float* dgammas;
  float* dbetas;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
