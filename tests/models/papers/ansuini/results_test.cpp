#include "models/papers/ansuini/results.hpp"

#include "tests/support/made_up_runs.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

ProfiledRun run_with_twonn(const char* model, const char* method,
                           const std::vector<double>& twonn) {
  ProfiledRun run;
  run.dataset = "made-up";
  run.model = model;
  run.method = method;
  run.train_accuracy = 99;
  run.test_accuracy = 90;
  for (const double value : twonn) {
    Layer& layer = run.layers.emplace_back();
    layer.twonn = value;
    layer.erank = 2 * value;
  }
  return run;
}

Cells ansuini_verdicts(const Report& report) {
  Cells verdicts;
  for (const Cells& row : rows_of(report, "claims")) verdicts.push_back(row[1]);
  return verdicts;
}

TEST_CASE("the small net's claims turn at their stated thresholds") {
  const auto verdicts = [](double output, double hidden, double pool2) {
    return ansuini_verdicts(
        id_mnist_report({{run_with_twonn("small", "trained", {10, 1, 1, 1, 1, 1, output}),
                          run_with_twonn("small", "shuffled", {50, 50, 50, 10, 50, hidden, 50}),
                          run_with_twonn("small", "luminance", {3, 9, 9, 9, pool2, 9, 9})}}));
  };
  CHECK(verdicts(5.9, 12.1, 6.1) == Cells{"Holds", "Holds", "Holds"});
  CHECK(verdicts(6.1, 11.9, 5.9) == Cells(3, "Does not hold"));
  CHECK(verdicts(NAN, 12.1, 5.9) == Cells{"Not tested", "Holds", "Does not hold"});
}

TEST_CASE("methods are compared at the representation, by their means over seeds") {
  const ProfiledRuns few{
      {run_with_twonn("mlp", "standard", {1, 9, 1}), run_with_twonn("mlp", "standard", {3, 11, 1}),
       run_with_twonn("mlp", "idrr", {5, 8, 5}), run_with_twonn("mlp", "dropout", {5, 10, 5}),
       run_with_twonn("mlp", "idrr+dropout", {1, 9.6, 1})}};
  CHECK(ansuini_verdicts(id_mnist_report(few)).back() == "Undecided");
  ProfiledRuns enough;
  for (int copy = 0; copy < 3; ++copy) enough.insert(enough.end(), few.begin(), few.end());
  const Report report = id_mnist_report(enough);
  CHECK(rows_of(report, "methods")[0] == Cells{"TwoNN", "Standard", "2.0", "10.0", "1.0"});
  const Cells claim = rows_of(report, "claims").back();
  CHECK(claim[1] == "Holds in 1 of 2");
  CHECK_THAT(claim[2], says("IDRR against Standard: rank -20%, TwoNN -20%") && says("TwoNN -4%"));
}

TEST_CASE("a hunchback is a peak before the output, well above both ends") {
  const auto verdicts = [](const std::vector<double>& twonn) {
    const Cells all =
        ansuini_verdicts(id_pretrained_report({{run_with_twonn("net", "trained", twonn),
                                                run_with_twonn("net", "random weights", twonn)}}));
    return Cells{all[0], all[3]};
  };
  CHECK(verdicts({10, 15.1, 8, 5}) == Cells{"Holds", "Does not hold"});
  CHECK(verdicts({10, 14.9, 8, 5}) == Cells{"Does not hold", "Holds"});
  CHECK(verdicts({8, 14.9, 10, 99}) == Cells{"Does not hold", "Holds"});
  CHECK(verdicts({NAN, 30, 10, 5}) == Cells(2, "Not tested"));
}

TEST_CASE("curvature is judged at the last hidden layer, and r needs five networks") {
  ProfiledRuns runs;
  for (const double twonn : {10, 12, 14, 16, 18}) {
    ProfiledRun& run = runs.emplace_back(run_with_twonn("net", "trained", {9, twonn, 1}));
    run.top5_error = 40 - twonn;
    run.layers[1].pc_id.value = 61;
    run.layers[1].gaussian_control = {{{.points = 100, .dimension = 33}}};
  }
  const Report report = id_pretrained_report(runs);
  CHECK(ansuini_verdicts(report)[4] == "Holds in 2 of 5");
  CHECK(ansuini_verdicts(report)[5] == "Holds in 4 of 5");
  CHECK_THAT(block_named<Table>(report, "last-hidden").caption, says("-1.00 over 5"));
  CHECK(ansuini_verdicts(report).back() == "Does not hold");
  runs.back().top5_error.reset();
  CHECK(ansuini_verdicts(id_pretrained_report(runs)).back() == "Undecided");
  CHECK_THAT(block_named<Table>(id_pretrained_report(runs), "last-hidden").caption,
             says("withheld"));
}

TEST_CASE("a layer stored by version 1 is read and written with the same keys and types") {
  const Json stored = Json::parse(R"({"name":"pool","relative_depth":0.5,"rows":12,"columns":64,
    "duplicates":0,"erank":9.5,"pc_id":null,"participation_ratio":8.5,"stable_rank":4.5,
    "rankme":3.5,"twonn":null,"twonn_sd":null,"twonn_likelihood":6.5,"mle":null,
    "gride":[{"neighbour":1,"dimension":6.5,"sd":null}],"reason":"too few rows",
    "decimation":[{"points":12,"dimension":5.5,"sd":0.5}]})");
  const Json written = json_of(json_as<Layer>(stored));
  for (const auto& item : stored.items())
    CHECK(written.at(item.key()).dump() == item.value().dump());
}

}  // namespace
}  // namespace slender::test
