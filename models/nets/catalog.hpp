// The networks that --model can name.
#pragma once

#include <memory>
#include <string_view>

#include "models/nets/classifier.hpp"

namespace slender {

std::vector<std::string> model_names();

inline bool takes_images(std::string_view model) { return model == "cnn"; }

std::unique_ptr<Classifier> make_classifier(std::string_view model, Init& init,
                                            const NetSpec& spec);

}  // namespace slender
