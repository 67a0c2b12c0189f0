#include "models/training/trainer.hpp"

#include "models/training/early_stopping.hpp"
#include "tests/support/noise_images.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

TEST_CASE("early stopping waits for a strictly better accuracy, and restores that epoch") {
  Init init(test_device(), 0);
  const BatchNorm net(init, 1);
  const Tensor running_mean = net.state()[2].tensor;
  EarlyStopping stopping(net, 2);
  int epoch = 0;
  for (const double accuracy : {50, 60, 60, 55}) {
    CHECK_FALSE(stopping.out_of_patience());
    running_mean.fill(static_cast<float>(++epoch));
    stopping.observe(epoch, {accuracy, 1});
  }
  CHECK(stopping.out_of_patience());
  stopping.restore_best();
  CHECK(running_mean.item() == 2);
}

TEST_CASE("given a band, a tie goes to the rank nearest it, and renews no patience") {
  Init init(test_device(), 0);
  EarlyStopping stopping(BatchNorm(init, 1), 4, RankBand{3, 6});
  int epoch = 0;
  for (const Evaluation& found : {Evaluation{90, 20}, {90, 7}, {90, 9}, {80, 5}, {90, 1}}) {
    CHECK_FALSE(stopping.out_of_patience());
    stopping.observe(++epoch, found);
  }
  CHECK(stopping.out_of_patience());
  CHECK(stopping.best_epoch() == 2);
}

TEST_CASE("the target is Eq. 3 capped, unless the user says otherwise") {
  const auto band = [](const RankRequest& request, float eq3, int classes) {
    const RankBand chosen = choose_rank_target(request, eq3, classes).band;
    return std::vector{chosen.low, chosen.high};
  };
  CHECK(band({}, 58, 10) == std::vector<float>{7.5, 17});
  CHECK(band({}, 4, 10) == std::vector<float>{3, 6});
  CHECK(band({}, 58, 41) == std::vector<float>{20, 42});
  CHECK(band({.uncapped = true}, 58, 10) == std::vector<float>{29, 60});
  CHECK(band({.target = 10}, 58, 10) == std::vector<float>{5, 12});
}

TEST_CASE("the incomplete batch is dropped, and a part smaller than a batch is one") {
  const auto steps_per_epoch = [](int samples) {
    const TrainConfig config{.method = method_named("standard"), .batch_size = 8, .epochs = 1};
    return Trainer(config, noise_images(samples + 1, 3, 1), test_device()).finish().steps;
  };
  CHECK(steps_per_epoch(17) == 2);
  CHECK(steps_per_epoch(3) == 1);
}

}  // namespace
}  // namespace slender::test
