#include "models/run/trained_model.hpp"

#include "data/rows/user_data.hpp"
#include "engine/io/weights.hpp"
#include "engine/slender.hpp"
#include "models/run/checkpoint.hpp"
#include "models/run/config_file.hpp"
#include "models/run/migrations.hpp"

namespace slender {
namespace {

Json details_of(const Run& run) {
  const RunSpec& spec = run.spec();
  const Parts& parts = run.parts();
  Json details{{"code", code_name()},
               {"task", run.task().name()},
               {"model", spec.model},
               {"ignore_exif", spec.ignore_exif},
               {"hidden", spec.hidden},
               {"representation_width", json_of(spec.representation_width)},
               {"representation", json_of(spec.representation)},
               {"decoder", spec.decoder},
               {"sample_shape", static_cast<const std::vector<int>&>(parts.sample_shape)},
               {"outputs", spec.net_spec(parts.sample_shape, parts.classes).classes}};
  if (const auto* listed = dynamic_cast<const Sequential*>(&run.net()))
    details["layers"] = json_of(listed->layers());
  details.update(Json(run.schema()));
  details["scaling"] = parts.scaling;
  details["class_shares"] = run.class_shares();
  const GatherSource& training = parts.train.source;
  details["range"] = json_of(TrainingRange::of(
      {training.samples.on_host(), training.labels.on_host()}, parts.train.rows, run.schema()));
  return details;
}

// With weights that are still to be loaded.
std::unique_ptr<Network> network_from(const Json& details, const Shape& sample,
                                      const Device& device, const Catalog& catalog) {
  Init init(device, 0);
  if (details.contains("layers")) {
    const auto layers = json_as<std::vector<LayerSpec>>(details["layers"]);
    return std::make_unique<Sequential>(init, sample, layers);
  }
  const std::string model = details.at("model");
  if (!catalog.models.contains(model))
    throw InputError(
        "this run's network, '{}', is defined in the program that trained it, and only that "
        "program can apply it",
        excerpt(model));
  const Architecture architecture{
      details.at("hidden"), details.at("representation_width").get<int>(),
      json_as<std::optional<Named<Representation>>>(details.at("representation")),
      details.at("decoder")};
  return catalog.models[model].make(init, {sample, details.at("outputs"), 0, architecture});
}

std::shared_ptr<const Task> task_named(const std::string& name, const Scaling& scaling,
                                       const std::vector<double>& class_shares) {
  for (const auto& task : {classification(0, most_accurate, class_shares),
                           regression(scaling.target.deviation), reconstruction()}) {
    if (task->name() == name) return task;
  }
  return with_objective({});
}

// With few features, packing the weights and waking the threads would cost as much as the products.
int batch_size_for(const Shape& sample) {
  constexpr Index kFewFeatures = 512;
  return sample.count() <= kFewFeatures ? 4 * kEvaluationBatch : kEvaluationBatch;
}

void refuse_overflow(const Tensor& values, const std::string& origin) {
  if (all_finite(values)) return;
  throw InputError("{} has values so far from the training data's that the network overflows",
                   origin);
}

}  // namespace

TrainedModel::TrainedModel(const Run& run)
    : details(details_of(run)),
      net(run.shared_net()),
      device_(run.parts().train.device()),
      components_(components_of(*net, run.parts().train)) {
  read_details();
}

TrainedModel::TrainedModel(const std::filesystem::path& folder, const Device& device,
                           const Catalog& catalog)
    : folder_(folder), device_(device) {
  if (!std::filesystem::exists(folder / "model.safetensors")) {
    const bool started = std::filesystem::exists(folder / "config.json");
    throw InputError("{} holds no model.safetensors; {}", folder.string(),
                     started ? "finish the run with `slender train --resume --out` and this folder"
                             : "give the folder of `slender train --out`");
  }
  const SafetensorsFile file(folder / "model.safetensors");
  details = stored_details(file, migrate_model);
  try {
    read_details();
    net = network_from(details, sample_shape, device, catalog);
  } catch (const Json::exception& error) {
    throw InputError("{} has damaged metadata: {}", file.path.string(), error.what());
  } catch (const std::invalid_argument& error) {
    throw InputError("{} lists layers that do not fit: {}", file.path.string(), error.what());
  }
  load_weights(*net, file);
  net->eval();
  if (!std::filesystem::exists(folder / "components.safetensors")) return;
  const SafetensorsFile stored(folder / "components.safetensors");
  components_.emplace(stored.read("mean").to(device), stored.read("axes").to(device));
}

TrainedModel TrainedModel::to(const Device& device, const Catalog& catalog) const {
  TrainedModel copy = *this;
  copy.device_ = device;
  copy.net = network_from(details, sample_shape, device, catalog);
  copy.net->eval();
  const std::vector<NamedTensor> source = net->state();
  const std::vector<NamedTensor> target = copy.net->state();
  for (std::size_t i = 0; i < source.size(); ++i)
    target.at(i).tensor.copy_from(source[i].tensor.on_host());
  if (components_)
    copy.components_.emplace(components_->mean.to(device), components_->axes.to(device));
  return copy;
}

void TrainedModel::read_details() {
  schema = details.get<Schema>();
  const std::vector<int> extents = details.at("sample_shape");
  sample_shape = {extents.begin(), extents.end()};
  scaling = details.at("scaling").get<Scaling>();
  range = json_as<TrainingRange>(details.value("range", Json::object()));
  class_shares_ = details.value("class_shares", std::vector<double>());
  task = task_named(details.at("task"), scaling, class_shares_);
}

void TrainedModel::save(const std::filesystem::path& folder) const {
  save_weights(*net, folder / "model.safetensors", as_metadata(details));
  if (!components_) return;
  write_safetensors(folder / "components.safetensors",
                    {{"mean", components().mean}, {"axes", components().axes}},
                    as_metadata(Json::object()));
}

TrainedModel::Input TrainedModel::own_part(const std::string& name, const RunSpec& asked,
                                           const Context& context) const {
  const ConfigFile config = ConfigFile::read(folder_ / "config.json", context.catalog);
  RunSpec spec = config.known_settings();
  if (spec.dataset == "-")
    throw InputError("{} was trained from a pipe or from Python; name the samples to use",
                     folder_.string());
  spec.data_dir = asked.data_dir;
  spec.mirror = asked.mirror;
  const Dataset data = context.load(spec);
  if (config.data_sha256 != data.sha256())
    throw InputError(
        "{} has changed since the run, so its parts are unknown; name the samples to use{}",
        data.origin, config.reading_caveat);
  Split split = split_for(spec, data);
  split.scaling = scaling;
  const Parts parts(data, split, device_);
  const std::map<std::string, Part> by_name{
      {"train", parts.train}, {"validation", parts.validation}, {"test", parts.test}};
  return {by_name.at(name), fmt::format("the {} part of {}", name, data.origin)};
}

TrainedModel::Input TrainedModel::read(const std::string& path, Use use, const RunSpec& asked,
                                       const Context& context) const {
  if (path.empty()) return own_part("test", asked, context);
  ReadOptions reading = context.reading(asked);
  reading.refuses_new_categories = !context.extrapolate;
  if (details.value("ignore_exif", false)) reading.ignore_exif = true;
  migrate_reading(reading, details, folder_, context.catalog);
  const bool takes_labels = task->kind() == TaskKind::classify || task->kind() == TaskKind::regress;
  if (!takes_labels) use = Use::applying;
  return scaled(read_rows_like({path, use, reading}, schema, sample_shape), context);
}

TrainedModel::Input TrainedModel::scaled(Rows rows, const Context& context) const {
  if (!context.extrapolate) {
    const std::string note =
        range.check(rows.features, schema, rows.origin, device_.backend().threads());
    if (!note.empty()) context.console.note(note);
  }
  return {Part::of(rows, scaling, device_), rows.origin, std::move(rows.files)};
}

Outputs TrainedModel::outputs(const Input& input) const {
  Outputs outputs = outputs_for(*net, input.part, *task, batch_size_for(sample_shape));
  refuse_overflow(outputs.logits, input.origin);
  return outputs;
}

void TrainedModel::in_batches(const Input& input, Layer layer,
                              const std::function<void(int, const Tensor&)>& take) const {
  const NoGrad no_grad;
  net->eval();
  const int batch_size = batch_size_for(sample_shape);
  for (int first = 0; first < input.part.count(); first += batch_size) {
    const Tensor samples = input.part.slice(first, batch_size).images;
    const Tensor rows = flatten(layer == Layer::head ? net->run(samples) : net->represent(samples));
    refuse_overflow(rows, input.origin);
    take(first, rows);
  }
}

std::vector<double> TrainedModel::in_data_units(const Tensor& outputs) const {
  const std::vector<float> scaled = outputs.download();
  std::vector<double> values(scaled.begin(), scaled.end());
  if (task->kind() == TaskKind::regress) {
    std::ranges::transform(scaled, values.begin(),
                           [&](float output) { return scaling.target.restored(output); });
  }
  if (task->kind() != TaskKind::reconstruct) return values;

  const int channels = sample_shape.back();
  const std::vector<double> offsets = schema.feature_offsets(channels);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t channel = i % channels;
    values[i] = offsets[channel] + scaling.restored(channel, values[i]);
  }
  return values;
}

const std::vector<double>& TrainedModel::class_shares() const {
  if (class_shares_.empty())
    throw InputError("`balanced` needs a classifier's class shares, and this run has stored none");
  return class_shares_;
}

const PrincipalComponents& TrainedModel::components() const {
  if (!components_) throw InputError("{} holds no components.safetensors", folder_.string());
  return *components_;
}

Tensor TrainedModel::project(const Tensor& z, int dims) const {
  const PrincipalComponents& found = components();
  if (dims > found.axes.shape()[0])
    throw InputError("`dims`: this run has {} principal components", found.axes.shape()[0]);
  return found.project(z, dims);
}

}  // namespace slender
