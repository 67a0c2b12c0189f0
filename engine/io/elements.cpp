#include "engine/io/elements.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace slender {
namespace {

static_assert(std::endian::native == std::endian::little);

// The things that commonly stand under a data file's name.
std::string_view describe_impostor(std::string_view start) {
  if (start.empty()) return "empty";
  if (start.starts_with("version https://git-lfs"))
    return "a Git LFS pointer, not the data; run `git lfs pull`";
  const std::size_t text = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (text != std::string_view::npos && start[text] == '<')
    return "an HTML or XML page, probably a server's error message; download it again";
  if (start.starts_with("\x1F\x8B")) return "compressed once more than expected; run gunzip on it";
  if (start.starts_with("PK\x03\x04"))
    return "a zip archive, such as a PyTorch .pt file or a spreadsheet";
  if (start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5)
    return "a Python pickle or a PyTorch .pt file";
  return {};
}

InputError truncation(const std::string& name, const Shape& shape) {
  return InputError("{} is truncated: its header claims shape {}, more than the file holds", name,
                    shape);
}

struct Half {
  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                                       : std::ldexp(fraction + (exponent > 0 ? 1024 : 0),
                                                    std::max(exponent, 1) - 25);
    return bits >> 15 != 0 ? -size : size;
  }
  std::uint16_t bits;
};

struct BrainFloat {
  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
  std::uint16_t bits;
};

template <class Stored>
void widen(const char* bytes, Index count, double* out) {
  for (Index i = 0; i < count; ++i) {
    Stored value;
    std::memcpy(&value, bytes + i * sizeof value, sizeof value);
    out[i] = static_cast<double>(value);
  }
}

auto widening_for(StoredArray::Kind kind, int size) {
  using Widen = void (*)(const char*, Index, double*);
  constexpr Widen kBySize[4][4] = {
      {nullptr, widen<Half>, widen<float>, widen<double>},
      {nullptr, widen<BrainFloat>, nullptr, nullptr},
      {widen<std::int8_t>, widen<std::int16_t>, widen<std::int32_t>, widen<std::int64_t>},
      {widen<std::uint8_t>, widen<std::uint16_t>, widen<std::uint32_t>, widen<std::uint64_t>}};
  const auto bytes = static_cast<unsigned>(size);
  return std::has_single_bit(bytes) && bytes <= 8
             ? kBySize[static_cast<int>(kind)][std::countr_zero(bytes)]
             : nullptr;
}

// Counts through a column-major array, giving each element's row-major position.
class ColumnMajorWalk {
 public:
  explicit ColumnMajorWalk(const Shape& shape) : shape_(shape), coordinates_(shape.size()) {
    for (int axis = 0; axis < shape.rank(); ++axis)
      steps_.push_back(shape.count(axis + 1, shape.rank()));
  }

  Index next() {
    const Index current = position_;
    for (int axis = 0; axis < shape_.rank(); ++axis) {
      position_ += steps_[axis];
      if (++coordinates_[axis] < shape_[axis]) break;
      position_ -= steps_[axis] * std::exchange(coordinates_[axis], 0);
    }
    return current;
  }

 private:
  Shape shape_;
  std::vector<int> coordinates_;
  std::vector<Index> steps_;
  Index position_ = 0;
};

template <class Target>
void read_into(const StoredArray& array, const ByteSource& source, const Tensor& tensor) {
  constexpr Index kChunk = 4096;
  auto* out = tensor.data<Target>();
  const Index total = tensor.count();
  std::vector<char> bytes(kChunk * array.size);
  std::vector<double> values(kChunk);
  ColumnMajorWalk walk(tensor.shape());
  for (Index done = 0; done < total; done += kChunk) {
    const Index count = std::min(kChunk, total - done);
    if (source.read(bytes.data(), count * array.size) < count * array.size)
      throw truncation(source.name, tensor.shape());
    for (Index i = 0; array.big_endian && i < count; ++i)
      std::reverse(&bytes[i * array.size], &bytes[i * array.size] + array.size);
    widening_for(array.kind, array.size)(bytes.data(), count, values.data());
    for (Index i = 0; i < count; ++i)
      out[array.column_major ? walk.next() : done + i] = static_cast<Target>(values[i]);
  }
}

}  // namespace

void refuse_format(const std::string& name, std::string_view start, std::string_view expected) {
  const std::string_view impostor = describe_impostor(start);
  if (impostor.empty()) throw InputError("{} is not {}", name, expected);
  throw InputError("{} is {}. Slender needs {}", name, impostor, expected);
}

DType StoredArray::exact_dtype() const {
  if (size == 1 && kind == Kind::unsigned_integer) return DType::uint8;
  return size <= 2 || (size == 4 && kind == Kind::floating) ? DType::float32 : DType::float64;
}

Shape StoredArray::checked_shape(const std::string& name, Index available, DType as) const {
  if (widening_for(kind, size) == nullptr)
    throw InputError("{} holds numbers of {} bytes, which Slender does not read", name, size);
  if (extents.size() > 32)
    throw InputError("{} has {} axes, over the limit of 32", name, extents.size());
  Shape shape;
  double count = 1;
  for (const Index extent : extents) {
    if (extent < 1 || extent > std::numeric_limits<int>::max())
      throw InputError("{} has a header that gives axis {} a length of {}", name, shape.rank(),
                       extent);
    shape.push_back(static_cast<int>(extent));
    count *= static_cast<double>(extent);
  }
  if (count * size_of(as) > kMaxDataBytes)
    throw InputError("{} has a header that claims shape {}, over the limit of {} GiB", name, shape,
                     kMaxDataBytes >> 30);
  if (count * size > static_cast<double>(available)) throw truncation(name, shape);
  return shape;
}

Tensor StoredArray::read(const ByteSource& source, DType as) const {
  require(as != DType::uint8 || exact_dtype() == as, "read: {} does not hold bytes", source.name);
  Tensor tensor =
      Tensor::empty(Device::cpu(1), checked_shape(source.name, source.max_size, as), as);
  const bool verbatim = as == exact_dtype() && size_of(as) == static_cast<std::size_t>(size) &&
                        (kind == Kind::floating || size == 1) && !big_endian && !column_major;
  if (verbatim) {
    if (source.read(tensor.address(), tensor.count() * size) < tensor.count() * size)
      throw truncation(source.name, tensor.shape());
    return tensor;
  }
  if (as == DType::uint8) read_into<std::uint8_t>(*this, source, tensor);
  if (as == DType::int32) read_into<std::int32_t>(*this, source, tensor);
  if (as == DType::float32) read_into<float>(*this, source, tensor);
  if (as == DType::float64) read_into<double>(*this, source, tensor);
  return tensor;
}

}  // namespace slender
