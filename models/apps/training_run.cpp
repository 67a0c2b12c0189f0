#include "models/apps/training_run.hpp"

#include "models/apps/progress.hpp"
#include "models/nets/catalog.hpp"

namespace slender {

TrainingRun::TrainingRun(const CommonOptions& options, std::string name, const Dataset& data,
                         TrainConfig settings, Device opened)
    : dataset(std::move(name)),
      config(std::move(settings)),
      device(std::move(opened)),
      precision(takes_images(config.model) ? device.backend().precisions.conv
                                           : device.backend().precisions.dense) {
  Progress progress(fmt::format("{}, epoch", config.method.title), config.epochs, options.quiet);
  result = train(config, data, device, [&](const EpochRecord& epoch) {
    progress.update(
        epoch.epoch,
        fmt::format("loss {:.3f}, train {:.1f}%, validation {:.1f}%, rank {:.1f}", epoch.train_loss,
                    epoch.train_accuracy, epoch.validation.accuracy, epoch.validation.rank));
  });
}

Json TrainingRun::json() const {
  Json history = Json::array();
  for (const EpochRecord& epoch : result.history) {
    history.push_back({{"epoch", epoch.epoch},
                       {"train_loss", epoch.train_loss},
                       {"train_accuracy", epoch.train_accuracy},
                       {"val_accuracy", epoch.validation.accuracy},
                       {"val_erank", shortest(epoch.validation.rank)}});
  }
  return {{"dataset", dataset},
          {"model", config.model},
          {"method", config.method.name},
          {"seed", config.seed},
          {"test_accuracy", result.test.accuracy},
          {"erank", shortest(result.test.rank)},
          {"target_rank", shortest(result.rank.target)},
          {"rank_band", {shortest(result.rank.band.low), shortest(result.rank.band.high)}},
          {"eq3_rank", shortest(result.rank.eq3)},
          {"lambda", shortest(config.method.lambda)},
          {"train_loss", result.history.back().train_loss},
          {"epochs", result.history.size()},
          {"best_epoch", result.best_epoch},
          {"steps", result.steps},
          {"train_size", result.sizes.train},
          {"val_size", result.sizes.validation},
          {"test_size", result.sizes.test},
          {"step_ms", result.step_ms},
          {"seconds", result.seconds},
          {"device", device.name()},
          {"hardware", device.backend().description()},
          {"precision", name_of(precision)},
          {"cuda_graph", result.captured},
          {"history", history}};
}

}  // namespace slender
