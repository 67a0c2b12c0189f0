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
  const Json result = train_with_progress(options, dataset, data, config, device);
  options.json ? print_json(result) : print_result(result);
}

}  // namespace slender
