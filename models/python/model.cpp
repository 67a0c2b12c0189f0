// Training on samples in memory, and applying the trained model to them.
#include <nanobind/stl/map.h>
#include <nanobind/stl/unique_ptr.h>

#include "data/rows/user_data.hpp"
#include "engine/slender.hpp"
#include "models/python/binding.hpp"
#include "models/run/config_file.hpp"
#include "models/run/train.hpp"
#include "models/training/predictions.hpp"
#include "models/training/rank_hold.hpp"
#include "models/training/top_components.hpp"

namespace slender::python {
namespace {

// The name that a run gives to data which it cannot find again, as it does to a pipe's.
constexpr const char* kFromMemory = "-";

using Layer = TrainedModel::Layer;

// A finished run on one device. Any thread may use it.
class Model {
 public:
  Model(const RunFiles& files, const Device& device) : device_(device), files_(files) {
    files_.model = files.model.to(device);
  }

  std::unique_ptr<Model> to(const Device& device) {
    const std::scoped_lock one_at_a_time(mutex_);
    return std::make_unique<Model>(files_, device);
  }
  void save(const std::string& folder) {
    const std::scoped_lock one_at_a_time(mutex_);
    files_.write(folder);
  }

  std::string details() const { return to_text(model().details); }
  std::string result() const {
    return files_.texts.contains("result.json") ? files_.texts.at("result.json") : "{}";
  }
  std::map<std::string, Result> weights() const {
    std::map<std::string, Result> arrays;
    for (const auto& [name, tensor] : state_for_pytorch(*model().net))
      arrays.emplace(name, to_numpy(tensor));
    return arrays;
  }
  std::pair<Result, Result> components() const {
    return {to_numpy(model().components().mean), to_numpy(model().components().axes)};
  }
  std::vector<double> offsets() const {
    return model().schema.feature_offsets(model().sample_shape.back());
  }

  // The features, before they are scaled.
  Result encode(const Given& given, Job& job) const {
    const Samples samples = samples_of(read(given, /*extrapolate=*/true, job));
    const nb::gil_scoped_acquire gil;
    return to_numpy(samples.categories.empty() ? samples.features
                                               : samples.one_hot(0, samples.count()));
  }

  // Refuses features that are far from the training data's, or returns any note on them.
  std::string check(const Array& features) const {
    return model().range.check(borrowed(features, device_), model().schema, "X");
  }

  // The representations, or their first principal components.
  Result embed(const Given& given, std::optional<int> dims, bool extrapolate, Job& job) {
    return for_each_batch(given, Layer::representation, extrapolate, job, [&](const Tensor& z) {
      return (dims ? model().project(z, *dims) : z).on_host();
    });
  }

  // The head's outputs, in the data's units.
  Result numbers(const Given& given, bool extrapolate, Job& job) {
    return for_each_batch(given, Layer::head, extrapolate, job,
                          [&](const Tensor& outputs) { return in_data_units(outputs); });
  }

  Result probabilities(const Given& given, bool extrapolate, Job& job) {
    return for_each_batch(given, Layer::head, extrapolate, job, [](const Tensor& logits) {
      const Predictions batch(logits);
      std::vector<double> all;
      for (int i = 0; i < batch.count(); ++i)
        std::ranges::copy(softmax_of(batch.logits_of(i)), std::back_inserter(all));
      return Tensor::from(Device::cpu(1), logits.shape(), all);
    });
  }

  Result classes(const Given& given, bool balanced, bool extrapolate, Job& job) {
    const auto shares = balanced ? model().class_shares() : std::vector<double>();
    return for_each_batch(given, Layer::head, extrapolate, job, [&](const Tensor& logits) {
      const Predictions batch(logits);
      std::vector<std::int32_t> all(batch.count());
      for (int i = 0; i < batch.count(); ++i) all[i] = batch.class_of(i, shares);
      return Tensor::from(Device::cpu(1), {batch.count(), 1}, all);
    });
  }

  // As numbers(), from float32 representations.
  Result decode(const Array& z, Job& job) {
    const Tensor outputs = on_device(job, [&] {
      const NoGrad no_grad;
      return in_data_units(model().net->run_head(borrowed(z, device_).to(device_)));
    });
    const nb::gil_scoped_acquire gil;
    return to_numpy(outputs);
  }

 private:
  const TrainedModel& model() const { return files_.model; }

  Tensor in_data_units(const Tensor& outputs) const {
    return Tensor::from(Device::cpu(1), outputs.shape(), model().in_data_units(outputs));
  }

  Rows read(const Given& given, bool extrapolate, Job& job) const {
    ReadOptions reading = job.reading();
    reading.threads = device_.backend().threads();
    reading.refuses_new_categories = !extrapolate;
    const RowReader reader = [&](const RowsRequest& request) {
      return given.read(request, device_, job);
    };
    return read_rows_like(reader, {{}, Use::applying, reading}, model().schema,
                          model().sample_shape);
  }

  template <class Work>
  std::invoke_result_t<Work> on_device(const Job& job, Work work) {
    const std::scoped_lock one_at_a_time(mutex_);
    const Stoppable stoppable(device_, job);
    device_.backend().pool->release_idle_blocks();  // the last call had other shapes
    return work();
  }

  // `answer` turns a batch at that layer into its rows of the result, on the host.
  Result for_each_batch(const Given& given, Layer layer, bool extrapolate, Job& job,
                        const std::function<Tensor(const Tensor&)>& answer) {
    const Context context{.console = {.on_note = job.reading().on_note},
                          .extrapolate = extrapolate};
    Rows rows = read(given, extrapolate, job);
    const int count = rows.count();
    const Device host = Device::cpu(device_.backend().threads());
    Tensor whole;
    on_device(job, [&] {
      model().in_batches(model().scaled(std::move(rows), context), layer,
                         [&](int first, const Tensor& batch) {
                           const Tensor answers = answer(batch);
                           const int width = answers.shape()[1];
                           if (!whole) whole = Tensor::empty(host, {count, width}, answers.dtype());
                           whole.view(answers.shape(), Index{first} * width).copy_from(answers);
                         });
    });
    const nb::gil_scoped_acquire gil;
    return to_numpy(whole);
  }

  Device device_;
  RunFiles files_;
  std::mutex mutex_;
};

std::unique_ptr<Model> trained_on(const Given& given, const std::string& settings, Job& job) {
  Context context;
  context.console.quiet = true;
  context.console.on_note = job.reading().on_note;
  context.catalog.datasets.add(
      kFromMemory, [&](const RunSpec& spec, const DataSources& /*unused*/) {
        const ReadOptions reading = context.reading(spec);
        return dataset_of(given.read({{}, Use::training, reading}, Device::cpu(1), job), reading);
      });

  std::unique_ptr<Model> model;
  TrainOptions options{.interrupted = &job.stop};
  options.on_epoch = [&](const Epoch& epoch, int epochs) {
    job.tell("progress", fmt::format("Epoch {}/{}: {}", epoch.number, epochs, epoch.summary()));
  };
  options.on_finish = [&](const RunFiles& files) {
    model = std::make_unique<Model>(files, Device::cpu(1));
  };
  Json asked = Json::parse(settings);
  asked["dataset"] = kFromMemory;
  train(asked, options, context);
  return model;
}

std::unique_ptr<Model> stored_in(const std::string& folder) {
  const Device cpu = Device::cpu(1);
  return std::make_unique<Model>(RunFiles(folder, cpu), cpu);
}

std::string settings_in(const std::string& config) {
  return to_text(ConfigFile::read(config, Catalog()).settings);
}

// RankPenalty takes these from the trainer's own regularisers.
void add_hold_constants(nb::module_& module) {
  module.attr("NEW_SHARE") = RankHold::kNewShare;
  module.attr("TAIL_WEIGHT") = TopComponentsLoss::kTailWeight;
  module.attr("TINY") = TopComponentsLoss::kTiny;
  module.def("next_log_aim", RankHold::next_log_aim);
  module.def("components_before_tail", TopComponentsLoss::components_before_tail);
}

}  // namespace

void add_models(nb::module_& module) {
  module.def("train", trained_on, WithoutGil());
  module.def("load", stored_in, WithoutGil());
  module.def("settings_in", settings_in);
  module.attr("RUN_FILES") = Texts(std::begin(RunFiles::kNames), std::end(RunFiles::kNames));
  nb::class_<Model>(module, "Model")
      .def("to", &Model::to, WithoutGil())
      .def("save", &Model::save, WithoutGil())
      .def("details", &Model::details)
      .def("result", &Model::result)
      .def("weights", &Model::weights)
      .def("components", &Model::components)
      .def("offsets", &Model::offsets)
      .def("encode", &Model::encode, WithoutGil())
      .def("check", &Model::check, WithoutGil())
      .def("embed", &Model::embed, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), WithoutGil())
      .def("numbers", &Model::numbers, WithoutGil())
      .def("probabilities", &Model::probabilities, WithoutGil())
      .def("classes", &Model::classes, WithoutGil())
      .def("decode", &Model::decode, WithoutGil());
  add_hold_constants(module);
}

}  // namespace slender::python
