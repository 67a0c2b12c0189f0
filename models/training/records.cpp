#include "models/training/records.hpp"

#include "models/nets/catalog.hpp"

namespace slender {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json band_json(const RankBand& band) { return {shortest(band.low), shortest(band.high)}; }

}  // namespace

Json settings_json(const TrainConfig& config) {
  const Method& method = config.method;
  const RankRequest& rank = config.rank;
  const Architecture& net = config.architecture;
  return {{"model", config.model},
          {"method", method.name},
          {"seed", config.seed},
          {"train-size", or_null(config.sizes.train)},
          {"val-size", or_null(config.sizes.validation)},
          {"test-size", or_null(config.sizes.test)},
          {"hidden", net.hidden.empty() ? Json() : Json(net.hidden)},
          {"representation-width", or_null(net.representation_width)},
          {"representation", net.representation ? Json(name_of(*net.representation)) : Json()},
          {"optimizer", config.optimizer},
          {"learning-rate", shortest(config.learning_rate)},
          {"momentum", shortest(config.momentum)},
          {"batch-size", config.batch_size},
          {"epochs", config.epochs},
          {"patience", config.patience},
          {"max-steps", or_null(config.max_steps)},
          {"weight-decay", shortest(method.weight_decay)},
          {"dropout", shortest(method.dropout)},
          {"jacobian", shortest(method.jacobian)},
          {"lambda", shortest(method.lambda)},
          {"lambda-decay", shortest(method.lambda_decay)},
          {"target-rank",
           rank.uncapped ? Json("eq3") : (rank.target ? Json(shortest(*rank.target)) : Json())},
          {"rank-band", rank.band ? band_json(*rank.band) : Json()}};
}

Json result_json(const TrainConfig& config, const TrainResult& result, const Device& device) {
  Json history = Json::array();
  Json epoch_seconds = Json::array();
  for (const EpochRecord& epoch : result.history) {
    epoch_seconds.push_back(epoch.seconds);
    history.push_back({{"epoch", epoch.epoch},
                       {"train_loss", epoch.train_loss},
                       {"train_accuracy", epoch.train_accuracy},
                       {"val_accuracy", epoch.validation.accuracy},
                       {"val_erank", shortest(epoch.validation.rank)}});
  }
  const Precisions& precisions = device.backend().precisions;
  return {{"model", config.model},
          {"method", config.method.name},
          {"seed", config.seed},
          {"test_accuracy", result.test.accuracy},
          {"erank", shortest(result.test.rank)},
          {"target_rank", shortest(result.rank.target)},
          {"rank_band", band_json(result.rank.band)},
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
          {"epoch_seconds", epoch_seconds},
          {"device", device.name()},
          {"hardware", device.backend().description()},
          {"precision", name_of(takes_images(config.model) ? precisions.conv : precisions.dense)},
          {"cuda_graph", result.captured},
          {"history", history}};
}

}  // namespace slender
