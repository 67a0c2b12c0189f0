#include "models/apps/flags.hpp"

#include <unistd.h>

#include <csignal>

#include "models/nets/catalog.hpp"

namespace slender {
namespace {

constexpr int kMaxCount = 1'000'000'000;
constexpr float kMaxRank = 100'000;

void add_method_flags(CLI::App& app, Method& method) {
  // CLI11 runs these in the order of their definition, so --lambda finds the method in place.
  app.add_option_function<std::string>(
         "--method", [&method](const std::string& name) { method = method_named(name); },
         "The regulariser (default idrr+dropout)")
      ->check(CLI::IsMember(method_names()))
      ->type_name("NAME");
  const auto set_lambda = [&method](const std::string& text) {
    const float lambda = parse_number("--lambda", text, 0.0F, 1e30F);
    if (!method.penalises_rank())
      throw InputError("--lambda: {} has no rank penalty; choose an idrr method", method.name);
    method.lambda = lambda;
  };
  app.add_option_function<std::string>("--lambda", set_lambda,
                                       "Weight of the rank penalty (default: the method's)")
      ->type_name("X");
}

void add_rank_flags(CLI::App& app, RankRequest& rank) {
  const auto set_target = [&rank](const std::string& text) {
    rank.uncapped = text == "eq3";
    if (!rank.uncapped) rank.target = parse_number("--target-rank", text, 1.0F, kMaxRank);
  };
  const auto set_band = [&rank](std::string_view text) {
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos) throw InputError("--rank-band: '{}' is not LO,HI", text);
    const auto end = [](std::string_view number) {
      return parse_number("--rank-band", CLI::detail::trim_copy(std::string(number)), 0.0F,
                          kMaxRank);
    };
    rank.band = {end(text.substr(0, comma)), end(text.substr(comma + 1))};
    if (rank.band->low > rank.band->high)
      throw InputError("--rank-band: '{}' is empty; give the lower end first", text);
  };
  auto* target =
      app.add_option_function<std::string>(
             "--target-rank", set_target,
             "A number, or eq3 for the paper's Eq. 3 uncapped (default: Eq. 3, at most 15)")
          ->type_name("X|eq3");
  app.add_option_function<std::string>("--rank-band", set_band, "The ranks that go unpenalised")
      ->type_name("LO,HI")
      ->excludes(target);
}

}  // namespace

void add_common_flags(CLI::App& app, CommonOptions& options) {
  // Not by CLI11's envname, with which an unused subcommand would overwrite the used one's flag.
  if (const char* folder = std::getenv("SLENDER_DATA")) options.data.folder = folder;
  if (const char* mirror = std::getenv("SLENDER_MIRROR")) options.data.mirror = mirror;
  app.set_version_flag("--version", "slender " SLENDER_VERSION);
  app.add_option("--device", options.device, "auto, cpu, cuda or cuda:N (default auto)")
      ->type_name("NAME");
  add_number(app, "--threads", options.threads, 1, 1024, "CPU threads (default: one per core)");
  const auto set_precision = [&options](const std::string& name) {
    for (const Precision known : {Precision::fp32, Precision::tf32, Precision::bf16}) {
      if (name == name_of(known)) options.precision = known;
    }
    if (!options.precision) throw InputError("--precision: '{}' is not fp32, tf32 or bf16", name);
  };
  app.add_option_function<std::string>(
         "--precision", set_precision,
         "fp32, tf32 or bf16 for a GPU's products (default: tf32 in convolutions, else fp32)")
      ->type_name("NAME");
  app.add_option_function<std::string>(
         "--data-dir", [&options](const std::string& folder) { options.data.folder = folder; },
         "Where named data sets are looked for first (default $SLENDER_DATA)")

      ->type_name("DIR");
  app.add_option("--mirror", options.data.mirror,
                 "Download named data sets only from URL/<name>/ (default $SLENDER_MIRROR)")

      ->type_name("URL");
  app.add_flag_callback(
      "--no-download", [&options] { options.data.download = false; },
      "Never download a missing data set");
  app.add_flag("--json", options.json, "Print the result as JSON");
  app.add_flag("--quiet", options.quiet, "Print no progress");
}

void add_training_flags(CLI::App& app, TrainConfig& config) {
  app.add_option("--model", config.model, "The network (default mlp)")
      ->check(CLI::IsMember(model_names()))
      ->type_name("NAME");
  add_method_flags(app, config.method);
  add_rank_flags(app, config.rank);
  add_number(app, "--seed", config.seed, std::uint64_t{0}, UINT64_MAX,
             "Fixes the split, weights, batches and masks (default 0)");
  add_number(app, "--epochs", config.epochs, 1, kMaxCount,
             "Length of the cosine schedule (default 100)");
  add_number(app, "--patience", config.patience, 1, kMaxCount,
             "Stop after this many epochs without a better validation accuracy (default 15)");
  add_number(app, "--max-steps", config.max_steps, 1, kMaxCount,
             "Stop after this many steps, in mid-epoch if need be");
  add_number(app, "--batch-size", config.batch_size, 2, kMaxCount,
             "Samples in a step (default 128)");
  add_number(app, "--learning-rate", config.learning_rate, 0.0F, 1e30F,
             "AdamW's rate at the start (default 0.001)");
  add_number(app, "--train-size", config.sizes.train, 2, kMaxCount,
             "Training samples (default 10000; synthetic 5000)");
  add_number(app, "--val-size", config.sizes.validation, 1, kMaxCount,
             "Validation samples (default 2000; synthetic 1000)");
  add_number(app, "--test-size", config.sizes.test, 1, kMaxCount, "Test samples (default 2000)");
}

int run_app(CLI::App& app, int argc, const char* const* argv) {
  std::signal(SIGINT, [](int /*signal*/) { _exit(130); });
  const auto fail = [](int code, std::string_view message) {
    fmt::print(stderr, "error: {}\n", message);
    return code;
  };
  try {
    app.parse(argc, argv);
    return std::fflush(stdout) == 0 ? 0
                                    : fail(1, "the result could not be written to standard output");
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return fail(2, fmt::format("{}\nRun with --help for the options.", error.what()));
  } catch (const InputError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

}  // namespace slender
