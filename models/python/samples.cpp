// Arrays and data frames on their way in and out.
#include <limits>

#include "data/rows/labels.hpp"
#include "data/rows/readers.hpp"
#include "models/python/binding.hpp"

namespace slender::python {
namespace {

constexpr std::uintptr_t kKernelAlignment = 16;

DType dtype_in(const Array& array) {
  if (array.dtype() == nb::dtype<float>()) return DType::float32;
  if (array.dtype() == nb::dtype<double>()) return DType::float64;
  require(array.dtype() == nb::dtype<std::uint8_t>(), "an array is not float32, float64 or uint8");
  return DType::uint8;
}

nb::dlpack::dtype dlpack_type(DType dtype) {
  if (dtype == DType::float32) return nb::dtype<float>();
  if (dtype == DType::float64) return nb::dtype<double>();
  return dtype == DType::int32 ? nb::dtype<std::int32_t>() : nb::dtype<std::uint8_t>();
}

Frame frame_of(const Table& table, const std::string& origin) {
  Frame frame{
      origin, table.names, {}, table.rows, {table.categorical.begin(), table.categorical.end()}};
  for (const Table::Column& column : table.columns) {
    if (const auto* numbers = std::get_if<Table::Numbers>(&column)) {
      frame.columns.emplace_back(Frame::Numbers(numbers->data(), numbers->size()));
    } else {
      frame.columns.emplace_back(std::get<Texts>(column));
    }
  }
  return frame;
}

// The labels' numbers join the table as a last column, and so stay with their rows.
Rows read_table_of(const Given& given, RowsRequest request, const Job& job) {
  Frame frame = frame_of(std::get<Table>(given.values), given.origin);
  frame.before_each_band = [&job] {
    if (job.stop) throw Interrupted("Interrupted");
  };
  std::vector<double> numbers = given.targets;
  numbers.insert(numbers.end(), given.labels.begin(), given.labels.end());
  if (numbers.empty()) return read_frame(frame, request);

  frame.names.push_back(given.label_name);
  frame.columns.emplace_back(Frame::Numbers(numbers));
  request.options.label = given.label_name;
  Rows rows = read_frame(frame, request);
  if (given.classes.empty()) return rows;
  for (std::string& name : rows.schema.classes) name = given.classes.at(std::stoi(name));
  return rows;
}

Rows read_array_of(const Given& given, const RowsRequest& request, const Device& device) {
  const Tensor values = borrowed(std::get<Array>(given.values), device);
  Rows rows = request.use == Use::measuring ? Rows{given.origin, values}
                                            : read_array(values, given.origin, request);
  rows.labels = given.labels;
  rows.targets = given.targets;
  rows.schema.classes = given.classes;
  return rows;
}

}  // namespace

Rows Given::read(const RowsRequest& request, const Device& device, const Job& job) const {
  Rows rows = std::holds_alternative<Table>(values) ? read_table_of(*this, request, job)
                                                    : read_array_of(*this, request, device);
  set_groups(rows, groups);
  return rows;
}

Tensor borrowed(const Array& array, const Device& device) {
  Shape shape;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    require(array.shape(axis) <= std::numeric_limits<int>::max(),
            "an axis of {} values is over the limit of 2^31 - 1", array.shape(axis));
    shape.push_back(static_cast<int>(array.shape(axis)));
  }
  const bool on_host = array.device_type() == nb::device::cpu::value;
  require(on_host || device.name() == fmt::format("cuda:{}", array.device_id()),
          "an array on card {} was given to {}", array.device_id(), device.name());
  if (!on_host && reinterpret_cast<std::uintptr_t>(array.data()) % kKernelAlignment != 0) {
    Tensor aligned = Tensor::empty(device, shape, dtype_in(array));
    device.backend().copy(aligned.address(), array.data(), array.nbytes(),
                          Backend::Copy::on_device);
    return aligned;
  }
  // Nothing writes to it, but a Tensor has no way to say so.
  return Tensor::borrow(on_host ? Device::cpu(1) : device, const_cast<void*>(array.data()), shape,
                        dtype_in(array));
}

Result to_numpy(const Tensor& tensor) {
  auto* kept = new Tensor(tensor.to(Device::cpu(1)));
  const nb::capsule owner(kept, [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  const std::vector<std::size_t> shape(tensor.shape().begin(), tensor.shape().end());
  return {kept->address(), shape.size(), shape.data(), owner, nullptr, dlpack_type(kept->dtype())};
}

// A message may have cut a name short in the middle of a character.
nb::object to_python(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void add_samples(nb::module_& module) {
  nb::class_<Table>(module, "Table")
      .def(nb::init<Texts, std::vector<Table::Column>, Index, std::vector<std::size_t>>());
  nb::class_<Given>(module, "Given")
      .def(nb::init<std::string, std::variant<Array, Table>>())
      .def_rw("labels", &Given::labels)
      .def_rw("classes", &Given::classes)
      .def_rw("targets", &Given::targets)
      .def_rw("label_name", &Given::label_name)
      .def_rw("groups", &Given::groups);
}

}  // namespace slender::python
