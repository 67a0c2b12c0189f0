// Spectra, neighbours and the estimators.
#include <numeric>

#include "data/rows/labels.hpp"
#include "models/analysis/stored_layers.hpp"
#include "models/python/binding.hpp"

namespace slender::python {
namespace {

double measured_rank(const Array& array, bool centre, const Device& device, const Job& job) {
  const Stoppable stoppable(device, job);
  const Tensor x = borrowed(array, device);
  if (std::min(as_matrix(x).rows, as_matrix(x).columns) > kMaxSpectrumSide)
    throw InputError("both sides of {} are over the limit of {}", x.shape(), kMaxSpectrumSide);
  return Spectrum::of(x.shared_with(device), centre).effective_rank();
}

std::pair<Result, Result> nearest(const Array& array, int k, const Device& device, const Job& job) {
  const Stoppable stoppable(device, job);
  const Tensor x = borrowed(array, device).shared_with(device);
  std::vector<std::int32_t> every_row(x.shape()[0]);
  std::iota(every_row.begin(), every_row.end(), 0);
  const NeighbourTable table(x, every_row, k);

  const Shape lists{table.count(), table.k};
  const nb::gil_scoped_acquire gil;
  return {to_numpy(Tensor::from(Device::cpu(1), lists, table.distances)),
          to_numpy(Tensor::from(Device::cpu(1), lists, table.neighbours))};
}

using TokenMask = nb::ndarray<const std::uint8_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

nb::tuple grouped_tokens(const TokenMask& real, const std::string& how) {
  const auto as_array = [](const std::vector<std::int32_t>& numbers) {
    return to_numpy(Tensor::from(Device::cpu(1), {static_cast<int>(numbers.size())}, numbers));
  };
  const auto length = static_cast<int>(real.shape(1));
  const TokenGroups groups({real.data(), real.size()}, length, pooling_named(how));
  return nb::make_tuple(as_array(groups.tokens), as_array(groups.bounds), as_array(groups.samples));
}

Storage::Type storage_named(const std::string& name) {
  if (name == "integers") return Storage::Type::integers;
  if (name == "float16") return Storage::Type::float16;
  if (name == "bfloat16") return Storage::Type::bfloat16;
  return name == "float32" ? Storage::Type::float32 : Storage::Type::float64;
}

// Returns what `dim --json` prints.
std::string measured_dimension(const Given& given, const std::string& settings,
                               const std::optional<Array>& mask, const Device& device, Job& job) {
  const Stoppable stoppable(device, job);
  const Json asked = Json::parse(settings);
  ReadOptions reading = job.reading();
  reading.threads = device.backend().threads();
  asked.at("columns").get_to(reading.columns);
  Rows rows = given.read({{}, Use::measuring, reading}, device, job);
  drop_labels_that_are_no_classes(rows, reading);
  if (asked.at("stored_as").is_string()) rows.storage.type = storage_named(asked.at("stored_as"));

  const MeasureOptions how{.pool = json_as<std::optional<std::string>>(asked.at("pool")),
                           .distances = json_as<std::optional<bool>>(asked.at("distances")),
                           .scales = asked.at("scales")};
  const Tensor token_mask = mask ? borrowed(*mask, device) : Tensor();
  return to_text(json_of(measure_rows(std::move(rows), token_mask, device, how).measures));
}

// Takes and returns a list of what `dim --json` prints.
std::string layers_on_one_scale(const std::string& text) {
  auto layers = json_as<std::vector<Measures>>(Json::parse(text));
  put_on_one_scale(layers);
  return to_text(json_of(layers));
}

bool is_measure(const std::string& name) {
  const Measures measures;
  bool found = false;
  Measures::fields(measures, [&](const char* key, const auto& /*value*/) { found |= name == key; });
  return found;
}

}  // namespace

void add_measuring(nb::module_& module) {
  using nb::arg;
  module.def("erank", measured_rank, WithoutGil());
  module.def("on_one_scale", layers_on_one_scale);
  module.def("is_measure", is_measure);
  module.def("neighbours", nearest, WithoutGil());
  module.def("group_tokens", grouped_tokens);
  module.def("dimension", measured_dimension, arg("given"), arg("settings"), arg("mask").none(),
             arg("device"), arg("job"), WithoutGil());
}

}  // namespace slender::python
