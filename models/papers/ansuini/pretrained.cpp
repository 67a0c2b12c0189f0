// exp-id-pretrained: Figures 2 to 5 of Ansuini et al., for the networks and images given.
#include <charconv>

#include "data/files/sha256.hpp"
#include "data/images/image_folder.hpp"
#include "models/analysis/photos.hpp"
#include "models/papers/ansuini/fine_tune.hpp"
#include "models/papers/ansuini/results.hpp"
#include "models/papers/catalog.hpp"
#include "models/training/predictions.hpp"

namespace slender {
namespace {

std::string fingerprint(const Rows& photos) {
  return sha256_of(
      sha256_of({static_cast<const char*>(photos.features.address()), photos.features.bytes()}) +
      to_text({photos.labels, photos.files}));
}

std::string fingerprint(const std::filesystem::path& file) {
  const ByteSource source = open_bytes(file);
  std::string digests;
  for (std::string chunk; !(chunk = source.read_text(1 << 24)).empty();)
    digests += sha256_of(chunk);
  return sha256_of(digests);
}

// None unless each file's name starts with its ImageNet class, as in 207_golden_retriever.jpg.
std::optional<double> top5_error(Network& net, const Rows& photos, const Part& part) {
  std::vector<unsigned> classes;
  for (const std::string& file : photos.files) {
    const std::string name = std::filesystem::path(file).filename().string();
    const auto [end, error] =
        std::from_chars(name.data(), name.data() + name.size(), classes.emplace_back());
    if (error != std::errc{} || *end != '_' || classes.back() >= 1000) return {};
  }
  const Predictions predictions(outputs_for(net, part, 8).logits);
  if (predictions.logits_of(0).size() != 1000) return {};
  int wrong = 0;
  for (int row = 0; row < predictions.count(); ++row) {
    const std::span<const float> scores = predictions.logits_of(row);
    const auto beats_truth = [&](float score) { return score > scores[classes[row]]; };
    if (std::ranges::count_if(scores, beats_truth) >= 5) ++wrong;
  }
  return 100.0 * wrong / predictions.count();
}

Rows class_photos(const std::string& dataset, const ExperimentOptions& options,
                  const Preprocessing& how, int total) {
  const RunSpec spec = options.spec_for(dataset);
  if (!is_image_folder(dataset)) {
    const Dataset data = options.context.load(spec);
    return as_photos(data, std::max(total / data.classes, 12), how);
  }
  Rows photos = read_photos(dataset, total, options.context.reading(spec), how);
  if (photos.labels.empty())
    throw InputError("`datasets`: {} needs a folder for each class", dataset);
  return photos;
}

// The paper's counts of images.
constexpr int kMixedImages = 2'000;       // Figure 4
constexpr int kImagesByClass = 7 * 500;   // Figure 3
constexpr int kFineTuningImages = 1'440;  // Figure 2
constexpr int kQuickImages = 120;

// Networks that take their images alike share them.
class PhotoSets {
 public:
  explicit PhotoSets(const ExperimentOptions& options) : options_(options) {}

  std::shared_ptr<const Rows> get(const std::string& source, int count, Preprocessing how) {
    how.source.clear();
    std::shared_ptr<const Rows>& photos = sets_[{source, count, how.describe()}];
    if (photos) return photos;
    const int limit = options_.quick() ? kQuickImages : count;
    const ReadOptions reading = options_.context.reading(options_.spec_for(source));
    return photos = std::make_shared<const Rows>(count == kMixedImages
                                                     ? read_photos(source, limit, reading, how)
                                                     : class_photos(source, options_, how, limit));
  }

 private:
  const ExperimentOptions& options_;
  std::map<std::tuple<std::string, int, std::string>, std::shared_ptr<const Rows>> sets_;
};

// One network on one set of images. The method is trained, random weights, per class or fine-tuned.
struct Study {
  Profiled run(const JobSite& site) const {
    Init init(site.device, 0);
    const auto made = method == "random weights"
                          ? ImagenetNet::make(net.architecture, init)
                          : ImagenetNet::load(net.architecture, net.weights, site.device);
    const Part part = photo_part(*photos, site.device, preprocessing);
    const std::vector<std::string>& classes = photos->schema.classes;
    const ProfileOptions how{.scales_of_last_hidden = method == "trained" || method == "fine-tuned",
                             .plain = true,
                             .observer = [&](auto&&... /*progress*/) { site.tick(); }};
    if (method == "per class") return {.layers = profile_by_class(*made, part, classes, how)};
    if (method == "fine-tuned") {
      const double right = fine_tune(*made, part, static_cast<int>(classes.size()), epochs, site);
      WithRectifiedOutput rectified(*made);
      return {.test_accuracy = right, .layers = profile_layers(rectified, part, how)};
    }
    Profiled result{.layers = profile_layers(*made, part, how)};
    if (method == "trained" && !net.top5_error)
      result.top5_error = top5_error(*made, *photos, part);
    return result;
  }

  // On one core, roughly.
  double milliseconds() const {
    const bool is_small = net.architecture == "resnet18" || net.architecture == "resnet34";
    constexpr double kEpochsPerProfile = 5;
    return (is_small ? 30 : 100) * photos->count() * (1 + epochs / kEpochsPerProfile);
  }

  PretrainedOptions::Net net;
  Preprocessing preprocessing;
  std::string method;
  std::string dataset;
  std::shared_ptr<const Rows> photos;
  int epochs = 0;  // of fine-tuning
};

Job job_for(const Study& study, const std::string& weights_fingerprint) {
  Json labels{{"dataset", study.dataset},
              {"model", study.net.architecture},
              {"method", study.method},
              {"seed", 0}};
  if (study.net.top5_error && study.method == "trained")
    labels["top5_error"] = *study.net.top5_error;
  const Json settings{{"architecture", study.net.architecture},
                      {"weights", weights_fingerprint},
                      {"method", study.method},
                      {"images", fingerprint(*study.photos)},
                      {"mean", study.preprocessing.mean},
                      {"std", study.preprocessing.deviation},
                      {"epochs", study.epochs},
                      {"measures_error", !study.net.top5_error}};
  const int likely_ticks = study.epochs + 8;  // a tick for each epoch, and each layer or class
  return {labels, settings, likely_ticks, study.milliseconds() / likely_ticks,
          [study](const JobSite& site) { return json_of(study.run(site)); }};
}

Plan plan_pretrained(const ExperimentOptions& options, const PretrainedOptions& given) {
  if (given.nets.empty() || given.images.empty())
    throw InputError(
        "exp-id-pretrained needs `images DIR` and at least one `net ARCH=FILE`; docs/dimension.md "
        "says where to get weights");
  const bool says_how_to_read = options.given.contains("label") || options.given.contains("array");
  if (options.datasets.empty() && (options.epochs || says_how_to_read))
    throw InputError("`epochs`, `label` and `array` are for fine-tuning, which needs `datasets`");
  Plan plan{{}, options.quick() ? "quick preset, at most 120 images" : ""};
  if (options.epochs)
    plan.reduction +=
        fmt::format("{}{} epochs of fine-tuning", options.quick() ? ", " : "", *options.epochs);
  const int epochs = options.epochs.value_or(options.quick() ? 5 : 15);

  PhotoSets sets(options);
  for (const PretrainedOptions::Net& net : given.nets) {
    // A wrong file shows now.
    if (!ImagenetNet::load(net.architecture, net.weights, Device::cpu(1))->has_head())
      options.context.console.note(
          fmt::format("{}: the weights have no head, so the output is the last hidden layer.",
                      net.architecture));
    const Preprocessing how = Preprocessing::beside(net.weights, net.architecture);
    options.context.console.say("{}: {}", net.architecture, how.describe());
    Preprocessing unzoomed = how;
    unzoomed.crop_pct = 1;

    const std::string weights = fingerprint(net.weights);
    const auto mixed = sets.get(given.images, kMixedImages, how);
    plan.jobs.push_back(job_for({net, how, "trained", given.images, mixed}, weights));
    plan.jobs.push_back(job_for({net, how, "random weights", given.images, mixed}, ""));
    for (const std::string& dataset : options.datasets) {
      const auto by_class = sets.get(dataset, kImagesByClass, how);
      plan.jobs.push_back(job_for({net, how, "per class", dataset, by_class}, weights));
      if (!given.fine_tunes(net.architecture)) continue;
      const auto whole = sets.get(dataset, kFineTuningImages, unzoomed);
      plan.jobs.push_back(job_for({net, unzoomed, "fine-tuned", dataset, whole, epochs}, weights));
    }
  }
  return plan;
}

}  // namespace

Experiment id_pretrained_experiment(const std::shared_ptr<const PretrainedOptions>& given) {
  return {"exp-id-pretrained",
          "Intrinsic dimension at each layer of pretrained networks. With --datasets, also per "
          "class and after fine-tuning.",
          [given](const ExperimentOptions& options) { return plan_pretrained(options, *given); },
          id_pretrained_report,
          /*unused=*/{"methods", "seeds", "columns", "header", "decimal", "image-size"}};
}

}  // namespace slender
