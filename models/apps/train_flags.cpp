#include "models/apps/flags.hpp"
#include "models/apps/train_request.hpp"
#include "models/nets/catalog.hpp"

namespace slender {
namespace {

constexpr int kMaxCount = 1'000'000'000;
constexpr int kMaxWidth = 16'384;
constexpr std::size_t kMaxLayers = 64;
constexpr float kMaxRank = 100'000;

void add_data_flags(CLI::App& app, TrainRequest& request) {
  app.add_option("--dataset", request.data.name,
                 "synthetic, mnist, fashion-mnist (default), cifar10, or the path of a table, an "
                 ".npz, or a folder of IDX files or of images")
      ->type_name("NAME|PATH");
  app.add_option("--test", request.data.test,
                 "Test samples of your own (default: a seeded fifth of the data)")
      ->type_name("PATH");
  add_reading_flags(app, request.data.reading);
  SplitRequest& sizes = request.config.sizes;
  add_number(app, "--train-size", sizes.train, 2, kMaxCount,
             "Training samples (default 10000; synthetic 5000; all of your own)");
  add_number(app, "--val-size", sizes.validation, 1, kMaxCount,
             "Validation samples (default 2000; synthetic 1000; a tenth of your own)");
  add_number(app, "--test-size", sizes.test, 1, kMaxCount,
             "Test samples (default 2000; all of your own)");
}

void add_network_flags(CLI::App& app, TrainConfig& config) {
  Architecture& net = config.architecture;
  app.add_option("--model", config.model, "The network (default mlp)")
      ->check(CLI::IsMember(model_names()))
      ->type_name("NAME");
  const auto set_hidden = [&net](const std::vector<std::string>& widths) {
    if (widths.size() > kMaxLayers)
      throw InputError("--hidden: over the limit of {} layers", kMaxLayers);
    for (const std::string& width : widths)
      net.hidden.push_back(parse_number("--hidden", CLI::detail::trim_copy(width), 1, kMaxWidth));
  };
  app.add_option_function<std::vector<std::string>>(
         "--hidden", set_hidden, "The MLP's hidden widths, or the CNN's channels")
      ->delimiter(',')
      ->type_name("N,N,...");
  add_number(app, "--representation-width", net.representation_width, 1, 2 * kMaxWidth,
             "Default 64, or 128 for large images, and at least twice the classes");
  add_choice(
      app, "--representation", {"linear", "relu", "batchnorm-relu"},
      [&net](const std::string& name) { net.representation = representation_named(name); },
      "What follows its linear layer (default: batchnorm-relu for the MLP, relu for the CNN)");
}

// CLI11 runs these in the order of their definition, so the later ones find the method in place.
void add_method_flags(CLI::App& app, Method& method) {
  add_choice(
      app, "--method", method_names(),
      [&method](const std::string& name) { method = method_named(name); },
      "The regulariser (default idrr+dropout); it sets the next five");
  const auto set_lambda = [&method](const std::string& text) {
    const float lambda = parse_number("--lambda", text, 0.0F, 1e30F);
    if (lambda > 0 && !method.penalises_rank())
      throw InputError("--lambda: {} has no rank penalty; choose an idrr method", method.name);
    method.lambda = lambda;
  };
  app.add_option_function<std::string>("--lambda", set_lambda, "Weight of the rank penalty")
      ->type_name("X");
  add_number(app, "--lambda-decay", method.lambda_decay, 0.0F, 1e6F,
             "The share of it that is left at the end");
  add_number(app, "--dropout", method.dropout, 0.0F, 0.99F, "Dropout's rate");
  add_number(app, "--weight-decay", method.weight_decay, 0.0F, 1e6F, "Weight decay");
  add_number(app, "--jacobian", method.jacobian, 0.0F, 1e6F, "Weight of the Jacobian penalty");
}

void add_rank_flags(CLI::App& app, RankRequest& rank) {
  const auto set_target = [&rank](const std::string& text) {
    rank.uncapped = text == "eq3";
    if (!rank.uncapped) rank.target = parse_number("--target-rank", text, 1.0F, kMaxRank);
  };
  const auto set_band = [&rank](const std::string& text) {
    const std::size_t comma = text.find(',');
    if (comma == std::string::npos) throw InputError("--rank-band: '{}' is not LO,HI", text);
    const auto end = [](const std::string& number) {
      return parse_number("--rank-band", CLI::detail::trim_copy(number), 0.0F, kMaxRank);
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

void add_reading_flags(CLI::App& app, ReadOptions& reading) {
  app.add_option("--label", reading.label,
                 "The label's column or array: a name, a number from 1, or last (default: label, "
                 "class, target or y)")
      ->type_name("COLUMN");
  app.add_option("--columns", reading.columns,
                 "The feature columns (default: all that hold numbers, but no index)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B,...");
  add_choice(
      app, "--header", {"yes", "no"},
      [&reading](const std::string& answer) { reading.header = answer == "yes"; },
      "Whether a table has one (default: worked out)");
  add_choice(
      app, "--decimal", {"point", "comma"},
      [&reading](const std::string& mark) { reading.decimal = mark == "point" ? '.' : ','; },
      "A table's decimal mark (default: worked out)");
  app.add_option(
         "--array", reading.array,
         "Which array of an .npz or safetensors file (default: x, x_train, or the only one)")
      ->type_name("NAME");
  add_number(app, "--image-size", reading.image_size, 1, 1'024,
             "The side that a folder's images are scaled to (default: their own if all agree and "
             "it is at most 64, else 32)");
}

void add_training_flags(CLI::App& app, TrainRequest& request) {
  TrainConfig& config = request.config;
  add_data_flags(app, request);
  add_network_flags(app, config);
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
  add_choice(
      app, "--optimizer", {"adamw", "sgd"},
      [&config](const std::string& name) { config.optimizer = name; }, "Default adamw");
  add_number(app, "--learning-rate", config.learning_rate, 0.0F, 1e30F,
             "At the start (default 0.001)");
  add_number(app, "--momentum", config.momentum, 0.0F, 0.9999F,
             "SGD's, or AdamW's first beta (default 0.9)");
}

}  // namespace slender
