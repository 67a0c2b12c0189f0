#pragma once

#include <algorithm>
#include <cmath>

#include "tests/support/array.hpp"

namespace slender::test {

// Each channel's mean and biased variance, in two passes.
struct ChannelStatistics {
  static ChannelStatistics of(const Array& x) {
    const int channels = x.shape.back();
    const double rows = static_cast<double>(x.count()) / channels;
    ChannelStatistics found{Array::zeros({channels}), Array::zeros({channels})};
    for (Index i = 0; i < x.count(); ++i) found.means[i % channels] += x[i] / rows;
    for (Index i = 0; i < x.count(); ++i) {
      const double offset = x[i] - found.means[i % channels];
      found.variances[i % channels] += offset * offset / rows;
    }
    return found;
  }

  Array normalise(Array x, const Array& gammas, const Array& betas, bool relu) const {
    for (Index i = 0; i < x.count(); ++i) {
      const Index c = i % x.shape.back();
      x[i] = gammas[c] * (x[i] - means[c]) / std::sqrt(variances[c] + 1e-5) + betas[c];
      if (relu) x[i] = std::max(x[i], 0.0);
    }
    return x;
  }

  Array means;
  Array variances;
};

}  // namespace slender::test
