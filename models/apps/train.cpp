#include "models/apps/commands.hpp"
#include "models/apps/training_run.hpp"
#include "models/nets/catalog.hpp"

namespace slender {

void train_command(const CommonOptions& options, const std::string& dataset,
                   const TrainConfig& config) {
  const Device device = open_device(options);
  const Dataset data =
      load_dataset({dataset, config.seed, takes_images(config.model)}, options.data_sources());
  options.note("Data: {}; {} training and {} test samples in {} classes", data.origin,
               data.train.count(), data.test.count(), data.classes);

  const TrainingRun run(options, dataset, data, config, device);
  if (options.json) return print_json(run.json());

  const TrainResult& result = run.result;
  const RankTarget& rank = result.rank;
  const std::string band = config.method.penalises_rank()
                               ? fmt::format(" (band {:.1f} to {:.1f}; Eq. 3 gives {:.1f})",
                                             rank.band.low, rank.band.high, rank.eq3)
                               : "";
  fmt::print("{}, {} on {}, seed {}\n", config.method.title, config.model, dataset, config.seed);
  fmt::print("  test accuracy   {:.2f}% of {} samples\n", result.test.accuracy, result.sizes.test);
  fmt::print("  effective rank  {:.1f}{}\n", result.test.rank, band);
  fmt::print("  epochs          {} on {} samples; weights from epoch {}\n", result.history.size(),
             result.sizes.train, result.best_epoch);
  fmt::print("  time            {:.1f} s, {:.3f} ms a step, in {} on {} ({})\n", result.seconds,
             result.step_ms, name_of(run.precision), device.name(), device.backend().description());
}

}  // namespace slender
