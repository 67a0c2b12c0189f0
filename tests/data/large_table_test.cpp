// Tables of many bands, which threads share.
#include <numeric>

#include "data/training_range.hpp"
#include "tests/support/input_files.hpp"
#include "tests/support/made_up_table.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

constexpr int kLargeTableRows = 9'000;

float eighths(int row, int column) { return static_cast<float>(row * (7 + column) % 1'601) / 8; }

// The first rows are long, so the file's size promises fewer than there are.
std::string untidy_line(int row) {
  std::string with_comma = fmt::format("{}", eighths(row, 1));
  std::ranges::replace(with_comma, '.', ',');
  const std::string remark = row < 500      ? std::string(300, 'x')
                             : row % 3 == 0 ? "\"two;\n\"\"lines\"\"\""
                                            : "5\" disk";
  const char* before = row % 1'000 == 999 ? "# a comment\r\n\n" : "";
  return fmt::format("{}{};{};{};{}", before, row % 50, with_comma, remark,
                     row % 4 == 0 ? "no" : "yes");
}

TEST_CASE("a large untidy table has every value in its place, on any number of threads") {
  InputFiles files;
  const auto path = files.table("count;size;remark;label\n", kLargeTableRows, untidy_line);
  std::vector<float> features;
  std::vector<std::int32_t> labels;
  for (int row = 0; row < kLargeTableRows; ++row) {
    features.insert(features.end(), {static_cast<float>(row % 50), eighths(row, 1)});
    labels.push_back(row % 4 == 0 ? 0 : 1);
  }
  for (const int threads : {1, 2, 5}) {
    const Rows rows =
        read_rows({path, Use::training, {.columns = {"count", "size"}, .threads = threads}});
    CHECK((rows.features.download() == features));
    CHECK((rows.labels == labels));
  }
}

TEST_CASE("in a large table, a fault is named by its line") {
  InputFiles files;
  files.options.threads = 3;
  const auto with_fault = [&](const std::string& fault) {
    return files.measured(files.table("a,b\n", kLargeTableRows, [&](int row) {
      return row == 8'000 ? fault : fmt::format("{},{}", eighths(row, 0), eighths(row, 1));
    }));
  };
  CHECK_THROWS_WITH(with_fault("1,2,3"), says("line 8002: 3 fields"));
  CHECK_THROWS_WITH(with_fault("1.5,2x"), says("line 8002 (row 8001), column 2 (b): '2x'"));
  CHECK_THROWS_WITH(with_fault("1.5,--2"), says("line 8002 (row 8001), column 2 (b): '--2'"));
  CHECK_THROWS_WITH(with_fault("1.5,1e31"), says("line 8002 (row 8001)"));
  CHECK_THROWS_WITH(with_fault("a,b"), says("line 8002: the header comes again"));
  CHECK_THROWS_WITH(with_fault("1,2,3\n4,5\n\"open"), says("line 8002: 3 fields"));
  CHECK(with_fault("1.5,1e-310").features.data<double>()[2 * 8'000 + 1] == 1e-310);
  CHECK(with_fault("1.5,-2.5e-1").features.data<double>()[2 * 8'000 + 1] == -0.25);
  CHECK(with_fault("1.5,0.1234567").storage.decimals == 7);
}

TEST_CASE("one stray among many rows is found, in whichever thread's share it lies") {
  const auto cell = [](int row, int column) { return 1 + eighths(row, column); };
  const Dataset data = made_up_table(std::vector<std::int32_t>(kLargeTableRows), 19, cell);
  RowNumbers all(kLargeTableRows);
  std::iota(all.begin(), all.end(), 0);
  const TrainingRange range = TrainingRange::of(data.train, all, {});
  CHECK(range.check(data.train.features, {}, "X", 2).empty());
  for (const auto& [row, column] : {std::pair{0, 0}, {kLargeTableRows - 1, 18}}) {
    const Tensor features = data.train.features.clone();
    features.data()[row * 19 + column] = 5'000;
    CHECK_THAT(range.check(features, {}, "X", 2), says("1 of 9000 samples have 5000"));
    CHECK_THAT(range.check(features, {}, "X", 2), says(fmt::format("is sample {}.", row + 1)));
  }
}

}  // namespace
}  // namespace slender::test
