#include "models/apps/training_run.hpp"

#include "models/apps/progress.hpp"

namespace slender {

Json train_with_progress(const CommonOptions& options, const std::string& dataset, Trainer& trainer,
                         const std::atomic<bool>* interrupted,
                         const std::function<void()>& after_epoch) {
  const TrainConfig& config = trainer.config();
  Progress progress(fmt::format("{}, epoch", config.method.title), config.epochs, options.quiet);
  while (!trainer.finished()) {
    const bool whole = trainer.run_epoch(interrupted);
    if (after_epoch) after_epoch();
    if (!whole) continue;
    const EpochRecord& epoch = trainer.history().back();
    progress.update(
        epoch.epoch,
        fmt::format("loss {:.3f}, train {:.1f}%, validation {:.1f}%, rank {:.1f}", epoch.train_loss,
                    epoch.train_accuracy, epoch.validation.accuracy, epoch.validation.rank));
  }
  Json result{{"dataset", dataset}};
  result.update(result_json(config, trainer.finish(), trainer.parts().train.device()));
  return result;
}

void print_result(const Json& result) {
  const auto text = [&](const char* key) { return result.at(key).get<std::string>(); };
  const auto number = [&](const char* path) {
    return result.at(Json::json_pointer(path)).get<double>();
  };
  const std::string band =
      fmt::format(" (band {:.1f} to {:.1f}; Eq. 3 gives {:.1f})", number("/rank_band/0"),
                  number("/rank_band/1"), number("/eq3_rank"));
  fmt::print("{}, {} on {}, seed {}\n", method_named(text("method")).title, text("model"),
             text("dataset"), result.at("seed").dump());
  fmt::print("  test accuracy   {:.2f}% of {:.0f} samples\n", number("/test_accuracy"),
             number("/test_size"));
  fmt::print("  effective rank  {:.1f}{}\n", number("/erank"), number("/lambda") > 0 ? band : "");
  fmt::print("  epochs          {:.0f} on {:.0f} samples; weights from epoch {:.0f}\n",
             number("/epochs"), number("/train_size"), number("/best_epoch"));
  fmt::print("  time            {:.1f} s, {:.3f} ms a step, in {} on {} ({})\n", number("/seconds"),
             number("/step_ms"), text("precision"), text("device"), text("hardware"));
  if (!result.contains("profile")) return;
  double total = 0;
  for (const Json& op : result["profile"]) total += op["ms"].get<double>();
  fmt::print("\n  {:<20}{:>10}{:>12}{:>14}{:>8}\n", "op", "calls", "ms", "us a call", "share");
  for (const Json& op : result["profile"]) {
    const double ms = op["ms"];
    fmt::print("  {:<20}{:>10}{:>12.1f}{:>14.1f}{:>7.1f}%\n", op["op"].get<std::string>(),
               op["calls"].dump(), ms, 1e3 * ms / op["calls"].get<double>(), 100 * ms / total);
  }
}

}  // namespace slender
