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
  const auto train = [&, &set = name, &samples = data](const char* method) {
    Trainer trainer({.method = method_named(method)}, samples, device);
    return train_with_progress(options, set, trainer);
  };
  const Json plain = train("dropout");
  const Json slim = train("idrr+dropout");
  if (options.json) return print_json({{"runs", {plain, slim}}});

  fmt::print("\nThe IDRR paper's MLP on {}, seed 0, in {} on {} ({})\n\n", name,
             slim["precision"].get<std::string>(), device.name(), device.backend().description());
  fmt::print("{:<16}{:>10}{:>14}\n", "", "Dropout", "IDRR+Dropout");
  const auto row = [&](const char* title, const char* key, int decimals) {
    fmt::print("{:<16}{:>10.{}f}{:>14.{}f}\n", title, plain[key].get<double>(), decimals,
               slim[key].get<double>(), decimals);
  };
  row("test accuracy, %", "test_accuracy", 2);
  row("effective rank", "erank", 1);
  row("epochs", "epochs", 0);
  row("step, ms", "step_ms", 3);
  row("time, s", "seconds", 1);
  fmt::print(
      "\nIDRR's band was {:.1f} to {:.1f}. Accuracy moves by about a point from seed to seed.\n",
      slim["rank_band"][0].get<double>(), slim["rank_band"][1].get<double>());
}

}  // namespace slender
