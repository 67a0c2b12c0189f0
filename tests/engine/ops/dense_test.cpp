#include "tests/support/dropout_mask.hpp"
#include "tests/support/plain_batchnorm.hpp"
#include "tests/support/plain_dense.hpp"
#include "tests/support/test.hpp"

namespace slender::test {
namespace {

constexpr NormStatistics kOfBatch{.of_batch = true};
constexpr Activation kReluAndDropout{.relu = true, .dropout = 0.25F};

void check_dense(const kernels::AffineShape& shape, const NormStatistics& from,
                 const Activation& then, DenseRoute route = DenseRoute::fused) {
  const Shape channels{shape.outputs};
  const ChannelStatistics running{Array::normal(channels, 5), Array::normal(channels, 6, 3, 0.5)};
  check_op({{Array::normal({shape.rows, shape.inputs}, 1, 0.5),
             Array::normal({shape.outputs, shape.inputs}, 2), Array::normal(channels, 3),
             Array::normal(channels, 4)},
            [=](const Tensors& in) {
              const Device& device = in[0].device();
              const BatchNormState state{in[2], in[3], running.means.on(device),
                                         running.variances.on(device)};
              return dense(in[0], in[1], state, from, then, DeviceRandom(device, 7), route);
            },
            [=](const Arrays& in) {
              const Array product = plain_product(in[0], in[1], true);
              const ChannelStatistics used =
                  from.of_batch ? ChannelStatistics::of(product) : running;
              return dropped(used.normalise(product, in[2], in[3], then.relu), then.dropout, 7);
            },
            1e-5,
            1e-4});
}

TEST_CASE("a dense layer, with each of its options", "[small][launches]") {
  const kernels::AffineShape ragged{37, 21, 13};
  check_dense(ragged, kOfBatch, {});
  check_dense(ragged, kOfBatch, {.relu = true});
  check_dense(ragged, kOfBatch, {.dropout = 0.25F});
  check_dense(ragged, kOfBatch, kReluAndDropout);
  check_dense(ragged, {.of_batch = false}, kReluAndDropout);
  check_dense(ragged, kOfBatch, kReluAndDropout, DenseRoute::in_parts);
}

TEST_CASE("a dense layer, at the edges of its tiles", "[t4]") {
  check_dense({128, 128, 64}, kOfBatch, kReluAndDropout);
  check_dense({5, 1, 1}, kOfBatch, kReluAndDropout);
  check_dense({10, 532, 6}, kOfBatch, kReluAndDropout);  // more strips than warps
  check_dense({9, 131, 259}, kOfBatch, kReluAndDropout);
  check_dense({129, 12, 5}, kOfBatch, kReluAndDropout);  // a row too many to fuse
  check_property(6, [] {
    check_dense({pick(4, 128), pick(2, 40), pick(1, 20)}, kOfBatch, kReluAndDropout);
  });
}

TEST_CASE("a dense layer with a tall batch", "[cpu]") {
  check_dense({403, 21, 37}, kOfBatch, {});
  check_dense({403, 21, 37}, {.of_batch = false}, {});
}

TEST_CASE("batch norm after a layer moves its statistics and masks as the two ops do") {
  // The outputs of two passes, the running statistics, and the gradients.
  const auto results = [](bool as_one_op, bool frozen) {
    Init init(test_device(), 0);
    const Linear layer(init, 11, 6, Bias::without);
    const BatchNorm norm(init, 6, kReluAndDropout);
    if (frozen) layer.weight().freeze();
    Tensor x = Array::normal({19, 11}, 1).on(init.device);
    if (frozen) x.require_grad();
    Arrays all;
    for (int pass = 0; pass < 2; ++pass) {
      const Tensor y = as_one_op ? norm.after(layer, x) : norm(layer(x));
      sum(square(y)).backward();
      all.push_back(Array::of(y));
    }
    for (const NamedTensor& entry : norm.state())
      all.push_back(Array::of(entry.tensor.requires_grad() ? entry.tensor.grad() : entry.tensor));
    all.push_back(Array::of(frozen ? x.grad() : layer.weight().grad()));
    return all;
  };
  for (const bool frozen : {false, true}) {
    const Arrays fused = results(true, frozen);
    const Arrays separate = results(false, frozen);
    for (std::size_t i = 0; i < fused.size(); ++i)
      CHECK(relative_error(fused[i], separate[i]) < 1e-5);
  }
}

TEST_CASE("a dense layer normalises a constant column to zero, however large") {
  Init init(test_device(), 0);
  const Linear layer(init, 8, 5, Bias::without);
  const Tensor y = BatchNorm(init, 5).after(layer, Tensor::full(init.device, {70, 8}, 12'345.678F));
  CHECK(max(abs(y)).item() == 0);
}

}  // namespace
}  // namespace slender::test
