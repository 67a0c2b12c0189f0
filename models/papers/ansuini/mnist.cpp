// exp-id-mnist: Figure 6 of Ansuini et al., and whether IDRR lowers the intrinsic dimension too.
#include <span>

#include "models/nets/small_net.hpp"
#include "models/papers/ansuini/results.hpp"
#include "models/papers/catalog.hpp"

namespace slender {
namespace {

constexpr int kProfiledImages = 2'000;
constexpr double kMillisecondsAnImage = 0.07;

struct Variant {
  std::string name;
  int samples;
  int epochs;
  float learning_rate;
  float momentum = 0;
  bool adamw = false;  // with a cosine schedule; else plain SGD
};

std::vector<Variant> variants(const std::string& preset) {
  // The authors' SGD, for a tenth of the epochs at ten times the rate. Luminance gets an hour of
  // one core, which is far short of their 5,000 epochs, so it takes AdamW.
  if (preset == "short")
    return {{"trained", 60'000, 20, 4e-4F},
            {"luminance", 60'000, 750, 1e-4F, 0, true},
            {"shuffled", 60'000, 50, 5e-3F, 0.9F},
            {"untrained", 60'000, 0, 0}};
  if (preset == "quick")
    return {{"trained", 10'000, 5, 1e-3F, 0, true},
            // Its loss stays at chance for a dozen epochs, and at a rate of 1e-3 for over 30.
            {"luminance", 10'000, 50, 3e-4F, 0, true},
            {"shuffled", 5'000, 60, 1e-3F, 0, true},
            {"untrained", 5'000, 0, 0}};
  return {{"trained", 60'000, 200, 4e-5F},
          {"luminance", 60'000, 5'000, 1e-4F, 0.9F},
          {"shuffled", 60'000, 500, 5e-4F, 0.9F},
          {"untrained", 60'000, 0, 0}};
}

// A named set's rows in their order. A user's may be sorted by class, and have no test part.
Split rows_to_take(const Dataset& whole) {
  if (whole.every_row) {
    Split split = make_split(whole, {}, 0);
    const std::vector<std::int32_t> sorted = split.test;
    split.test = HostRandom(0, Purpose::split).permutation(static_cast<int>(sorted.size()));
    for (std::int32_t& row : split.test) row = sorted[row];
    return split;
  }
  Split split;
  for (int row = 0; row < whole.train.count(); ++row) split.train.push_back(row);
  for (int row = 0; row < whole.test.count(); ++row) split.test.push_back(row);
  return split;
}

// The first of `rows`, in [0, 1], each with one uniform value from [0, luminance] added to all its
// pixels.
Samples first_images(const Samples& samples, const std::vector<std::int32_t>& rows, int count,
                     float luminance, HostRandom& random) {
  Shape shape = samples.features.shape();
  shape[0] = std::min(count, static_cast<int>(rows.size()));
  const auto* pixels = samples.features.data<std::uint8_t>();
  const Index size = shape.count(1, shape.rank());
  std::vector<float> values;
  std::vector<std::int32_t> labels;
  values.reserve(shape.count());
  for (const Index row : std::span(rows).first(shape[0])) {
    const float shift = luminance * random.uniform();
    for (Index i = row * size; i < (row + 1) * size; ++i)
      values.push_back(static_cast<float>(pixels[i]) / 255 + shift);
    labels.push_back(samples.labels.data<std::int32_t>()[row]);
  }
  const Device cpu = Device::cpu(1);
  return {Tensor::from(cpu, shape, values), Tensor::from(cpu, {shape[0]}, labels)};
}

Parts parts_for(const Dataset& whole, const Variant& variant, float luminance, std::uint64_t seed,
                const Device& device) {
  HostRandom random(seed, Purpose::other);
  const Split rows = rows_to_take(whole);
  const Samples test = first_images(whole.test, rows.test, kProfiledImages, luminance, random);
  const Samples train = first_images(whole.train, rows.train, variant.samples, luminance, random);
  if (variant.name == "shuffled") {
    std::vector<std::int32_t> labels = random.permutation(train.count());
    for (std::int32_t& label : labels) label = train.labels.data<std::int32_t>()[label];
    train.labels.upload(labels);
  }
  const Dataset data{
      whole.origin, train, test, whole.classes, {train.count() - 1, 1, test.count()}};
  return {data, make_split(data, {}, seed), device};
}

Training::Update update_for(const Variant& variant, const Network& net) {
  const float rate = variant.learning_rate;
  if (variant.adamw) return {std::make_shared<AdamW>(net.parameters()), cosine_rate(rate)};
  return {std::make_shared<Sgd>(net.parameters(), SgdOptions{rate, variant.momentum}),
          constant_rate(rate)};
}

Profiled train_and_profile(const Parts& parts, const Variant& variant, std::uint64_t seed,
                           const JobSite& site) {
  Init init(site.device, seed);
  const auto net = std::make_shared<SmallNet>(init, parts.sample_shape, parts.classes);
  Trainer trainer({.net = net,
                   .noise = init.noise,
                   .batches = ShuffledBatches(parts.train, 64, seed),
                   .updates = {update_for(variant, *net)},
                   .epochs = variant.epochs,
                   .host_values = HostValues::fixed});
  site.train(trainer);
  return {.train_accuracy = accuracy_on(*net, parts.train),
          .test_accuracy = accuracy_on(*net, parts.test),
          .layers = profile_layers(*net, parts.test, {.subsamples = 50, .plain = true})};
}

// The input's ID depends on the luminance per image, so it is found for several counts of them too.
Profiled sweep_luminance(const Dataset& data, const Device& device) {
  const std::vector<std::int32_t> taken = rows_to_take(data).test;
  Profiled result;
  for (const float luminance : {0.0F, 30.0F, 100.0F, 300.0F, 1'000.0F, 3'000.0F}) {
    AtLuminance& row = result.sweep.emplace_back(AtLuminance{luminance});
    for (const int count : {200, 600, kProfiledImages}) {
      HostRandom random(0, Purpose::other);
      const Tensor images =
          first_images(data.test, taken, count, luminance, random).features.to(device);
      row.twonn.push_back(TwoNn(NeighbourTable(images, distinct_rows(images), 2)).fit());
    }
  }
  return result;
}

// These jobs are no RunSpec's, so their labels join their settings.
void add_own_job(TrainingPlan& grid, const RunSpec& data, Job job) {
  job.settings.update(grid.datasets->facts(data).identity);
  job.settings["labels"] = job.labels;
  grid.plan.jobs.push_back(std::move(job));
}

void add_variant(TrainingPlan& grid, const RunSpec& data, const Variant& variant, float luminance,
                 int seed) {
  const Json labels{{"dataset", data.dataset},
                    {"model", "small"},
                    {"method", variant.name},
                    {"seed", seed},
                    {"luminance", luminance}};
  const Json settings{{"samples", variant.samples},
                      {"epochs", variant.epochs},
                      {"rate", variant.learning_rate},
                      {"momentum", variant.momentum},
                      {"adamw", variant.adamw}};
  const auto run = [=, datasets = grid.datasets](const JobSite& site) {
    const Parts parts = parts_for(*datasets->load(data), variant, luminance, seed, site.device);
    return json_of(train_and_profile(parts, variant, seed, site));
  };
  add_own_job(grid, data,
              {labels, settings, variant.epochs, kMillisecondsAnImage * variant.samples, run});
}

void plan_sweep(TrainingPlan& grid, const RunSpec& data) {
  const Json labels{
      {"dataset", data.dataset}, {"model", "none"}, {"method", "luminance sweep"}, {"seed", 0}};
  const auto run = [data, datasets = grid.datasets](const JobSite& site) {
    return json_of(sweep_luminance(*datasets->load(data), site.device));
  };
  add_own_job(grid, data, {labels, Json::object(), 0, 0, run});
}

Json profile_of_test_part(Run& run) {
  return json_of(Profiled{.layers = profile_layers(run.net(), run.parts().test, {.plain = true})});
}

Plan plan_mnist(ExperimentOptions options, std::optional<float> asked_luminance) {
  // The paper's figure fits 1,000, which no quick run learns.
  const float luminance = asked_luminance.value_or(options.quick() ? 100 : 1'000);
  const std::vector<Variant> chosen = variants(options.preset);
  const bool is_short = options.preset == "short";
  if (is_short) options.preset = "paper";  // the MLPs are cheap
  TrainingPlan grid(options, {.recipe = "paper", .quick_epochs = 30, .quick_samples = 10'000});
  grid.plan.reduction =
      options.quick() ? "quick preset, short runs with AdamW on 5,000 to 10,000 images" : "";
  if (is_short) grid.note_reduction("a tenth of the epochs, and for luminance 750 with AdamW");
  if (options.epochs) grid.note_reduction(fmt::format("{} epochs", *options.epochs));
  for (const std::string& dataset : options.datasets_or({"mnist"})) {
    const RunSpec data = options.spec_for(dataset);
    if (grid.datasets->load(data)->train.features.dtype() != DType::uint8)
      throw InputError("`datasets`: exp-id-mnist takes images of bytes, such as mnist");
    for (Variant variant : chosen) {
      if (variant.epochs > 0) variant.epochs = options.epochs.value_or(variant.epochs);
      for (int seed = 0; seed < grid.seeds(1, 1); ++seed)
        add_variant(grid, data, variant, variant.name == "luminance" ? luminance : 0, seed);
    }
    plan_sweep(grid, data);
    for (const std::string& method :
         options.methods_or({"standard", "dropout", "idrr", "idrr+dropout"})) {
      grid.add({{"dataset", dataset}, {"method", method}}, grid.seeds(3, 3), Json::object(),
               {"profile", profile_of_test_part});
    }
  }
  return grid.plan;
}

}  // namespace

Experiment id_mnist_experiment(const std::shared_ptr<const std::optional<float>>& luminance) {
  const auto plan = [luminance](const ExperimentOptions& options) {
    return plan_mnist(options, *luminance);
  };
  return {.name = "exp-id-mnist",
          .purpose =
              "Intrinsic dimension at each layer of a small net, and of nets trained with IDRR. "
              "The short preset takes an hour on the CPU.",
          .plan = plan,
          .report = id_mnist_report,
          .presets = {"paper", "quick", "short"}};
}

}  // namespace slender
