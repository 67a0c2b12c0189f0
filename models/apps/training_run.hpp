// A training run as the command line shows it: with progress, and with a result to print.
#pragma once

#include "models/apps/common.hpp"
#include "models/training/records.hpp"

namespace slender {

// `after_epoch` is also called when `interrupted` has cut an epoch short.
Json train_with_progress(const CommonOptions& options, const std::string& dataset, Trainer& trainer,
                         const std::atomic<bool>* interrupted = nullptr,
                         const std::function<void()>& after_epoch = {});

void print_result(const Json& result);

}  // namespace slender
