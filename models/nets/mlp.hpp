#pragma once

#include "models/nets/classifier.hpp"

namespace slender {

// The IDRR paper's MLP. Each layer is linear, batch norm and ReLU; all but the last, which is the
// representation, end in dropout.
struct Mlp final : Classifier {
  Mlp(Init& init, const NetSpec& spec);
};

}  // namespace slender
