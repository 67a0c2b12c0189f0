#include "data/catalog.hpp"
#include "models/apps/commands.hpp"
#include "models/apps/training_run.hpp"

namespace slender {
namespace {

std::pair<std::string, Dataset> best_data_at_hand(const CommonOptions& options) {
  std::string complaint;
  for (const char* name : {"fashion-mnist", "mnist"}) {
    try {
      return {name, load_dataset({name}, options.data_sources())};
    } catch (const MissingDataset& missing) {
      if (complaint.empty()) complaint = missing.what();
    }
  }
  // Even with --quiet: nobody should take these numbers for Fashion-MNIST's.
  fmt::print(stderr, "{}\nNo real data is at hand, so the demo runs on the synthetic set.\n",
             complaint);
  return {"synthetic", load_dataset({"synthetic"}, {})};
}

}  // namespace

void demo_command(const CommonOptions& options) {
  const Device device = open_device(options);
  const auto [name, data] = best_data_at_hand(options);
  const TrainingRun plain(options, name, data, {.method = method_named("dropout")}, device);
  const TrainingRun slim(options, name, data, {.method = method_named("idrr+dropout")}, device);
  if (options.json) return print_json({{"runs", {plain.json(), slim.json()}}});

  fmt::print("\nThe IDRR paper's MLP on {}, seed 0, in {} on {} ({})\n\n", name,
             name_of(slim.precision), device.name(), device.backend().description());
  fmt::print("{:<16}{:>10}{:>14}\n", "", plain.config.method.title, slim.config.method.title);
  const auto row = [&](const char* title, int decimals, double (*value)(const TrainResult&)) {
    fmt::print("{:<16}{:>10.{}f}{:>14.{}f}\n", title, value(plain.result), decimals,
               value(slim.result), decimals);
  };
  row("test accuracy, %", 2, [](const TrainResult& run) { return run.test.accuracy; });
  row("effective rank", 1, [](const TrainResult& run) -> double { return run.test.rank; });
  row("epochs", 0, [](const TrainResult& run) { return static_cast<double>(run.history.size()); });
  row("step, ms", 3, [](const TrainResult& run) { return run.step_ms; });
  row("time, s", 1, [](const TrainResult& run) { return run.seconds; });

  const RankBand& band = slim.result.rank.band;
  fmt::print(
      "\nIDRR's band was {:.1f} to {:.1f}. Accuracy moves by about a point from seed to seed.\n",
      band.low, band.high);
}

}  // namespace slender
