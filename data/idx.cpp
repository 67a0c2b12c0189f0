#include "data/idx.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <optional>
#include <span>

#include "data/bytes.hpp"

namespace slender {
namespace {

namespace fs = std::filesystem;

constexpr int kUnsignedByteType = 0x08;

constexpr std::array<std::string_view, 4> kFileNames{
    "train-images-idx3-ubyte", "train-labels-idx1-ubyte", "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte"};

Shape read_header(const ByteSource& input) {
  const std::string& name = input.name;
  const std::string start = input.read_text(4);
  if (start.size() < 4 || start[0] != 0 || start[1] != 0 || start[3] < 1 || start[3] > 4) {
    refuse_format(name, start + input.read_text(60), "an IDX file");
  }
  if (start[2] != kUnsignedByteType) {
    throw InputError("{} holds IDX type {:#04x}; only unsigned bytes (0x08) are read", name,
                     static_cast<unsigned char>(start[2]));
  }
  Shape shape;
  while (shape.rank() < start[3]) {
    std::array<std::uint8_t, 4> digits{};
    if (input.read(digits.data(), 4) < 4)
      throw InputError("{} is truncated inside its header", name);
    Index extent = 0;
    for (const std::uint8_t digit : digits) extent = extent * 256 + digit;
    if (extent == 0 || extent > std::numeric_limits<int>::max()) {
      throw InputError("{} has a header that gives axis {} a length of {}", name, shape.rank(),
                       extent);
    }
    shape.push_back(static_cast<int>(extent));
  }
  return shape;
}

// `name` may be spelt with a dot before "idx", be gzipped, or sit in a folder of its own name.
std::optional<fs::path> find_file(const fs::path& folder, std::string_view name) {
  std::string dotted(name);
  dotted[dotted.find("-idx")] = '.';
  for (const char* below : {"", "raw"}) {
    for (const std::string& spelling : {std::string(name), dotted}) {
      for (const std::string& tail :
           {spelling, spelling + ".gz", fmt::format("{}/{}", name, spelling)}) {
        std::error_code unreadable;
        if (fs::is_regular_file(folder / below / tail, unreadable)) return folder / below / tail;
      }
    }
  }
  return {};
}

fs::path require_file(const fs::path& folder, std::string_view name) {
  if (const auto file = find_file(folder, name)) return *file;
  throw InputError("{} has no {}, raw or gzipped", folder.string(), name);
}

Samples read_samples(const fs::path& image_file, const fs::path& label_file) {
  const Tensor images = read_idx(image_file);
  const Tensor labels = read_idx(label_file);
  Shape shape = images.shape();
  if (shape.rank() < 3)
    throw InputError("{} has shape {}, which is not a list of images", image_file.string(), shape);
  if (labels.shape() != Shape{shape[0]}) {
    throw InputError("{} has shape {}, but {} holds {} images", label_file.string(), labels.shape(),
                     image_file.string(), shape[0]);
  }
  if (shape.rank() == 3) shape.push_back(1);
  const auto* first = labels.data<std::uint8_t>();
  return {images.view(shape), Tensor::from<std::int32_t>(images.device(), labels.shape(),
                                                         {first, first + labels.count()})};
}

// Renumbers the labels in use as 0, 1, 2, ... and returns how many there are.
int number_classes(const Samples& train, const Samples& test) {
  std::array<int, 256> number{};
  for (const Samples* part : {&train, &test}) {
    for (const int label : part->labels.download<std::int32_t>()) number[label] = 1;
  }
  const int classes = std::reduce(number.begin(), number.end());
  std::exclusive_scan(number.begin(), number.end(), number.begin(), 0);
  for (const Samples* part : {&train, &test}) {
    for (int& label : std::span(part->labels.data<std::int32_t>(), part->count()))
      label = number[label];
  }
  return classes;
}

}  // namespace

Tensor read_idx(const fs::path& file) {
  const ByteSource input = open_bytes(file);
  const std::string& name = input.name;
  const Shape shape = read_header(input);

  const double claimed = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies{});
  if (claimed > kMaxDataBytes) {
    throw InputError("{} has a header that claims shape {}, over the limit of {} GiB", name, shape,
                     kMaxDataBytes >> 30);
  }
  const auto truncated = [&] {
    return InputError(
        "{} is truncated: its header claims shape {}, more than the file holds; download it again",
        name, shape);
  };
  if (shape.count() > input.max_size) throw truncated();

  Tensor values = Tensor::empty(Device::cpu(1), shape, DType::uint8);
  if (input.read(values.address(), values.count()) < values.count()) throw truncated();
  // Reading past the end also makes zlib verify its checksum.
  if (char extra = 0; input.read(&extra, 1) > 0) {
    throw InputError("{} holds more than the shape {} that its header claims", name, shape);
  }
  return values;
}

int count_idx_files(const fs::path& folder) {
  return static_cast<int>(std::ranges::count_if(
      kFileNames, [&](auto name) { return find_file(folder, name).has_value(); }));
}

Dataset read_idx_folder(const fs::path& folder) {
  std::array<fs::path, 4> files;
  std::ranges::transform(kFileNames, files.begin(),
                         [&](auto name) { return require_file(folder, name); });
  const Samples train = read_samples(files[0], files[1]);
  const Samples test = read_samples(files[2], files[3]);
  if (train.sample_shape() != test.sample_shape()) {
    throw InputError("{} holds images of {}, but {} of {}", files[2].string(), test.sample_shape(),
                     files[0].string(), train.sample_shape());
  }
  const int classes = number_classes(train, test);
  if (classes < 2) throw InputError("{} gives every image the same label", files[1].string());
  return {folder.string(), train, test, classes, kProtocolSizes};
}

}  // namespace slender
