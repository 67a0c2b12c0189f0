// The ops that a transformer adds, each forward and backward.
#include <numeric>

#include "bench/harness.hpp"
#include "engine/slender.hpp"
#include "tests/support/plain_transformer.hpp"

namespace slender::bench {
namespace {

using test::Array;
using Unary = std::function<Tensor(const Tensor&)>;

// `reference` checks the op on the first item of the batch. `passes` counts how often the algorithm
// must read or write an array of the input's size.
Work both_passes(const Context& context, const Shape& shape, const Unary& op,
                 const std::function<Array(const Array&)>& reference, int passes,
                 const std::vector<Tensor>& parameters = {}) {
  std::vector<Tensor> inputs = context.rotating_inputs(shape);
  const Tensor first_item = slice(inputs[0], 0, 0, 1);
  verify(relative_error(op(first_item), reference(Array::of(first_item))), 1e-5);
  const std::vector<Tensor> gradients = context.rotating_inputs(op(inputs[0]).shape());
  for (Tensor& x : inputs) x.require_grad();
  return {[=](int turn) {
            // An op inside a network hands its gradient on. It does not copy it into a leaf's
            // buffer.
            const Tensor x =
                record("input", inputs[turn], {inputs[turn]},
                       [&](const Tensor& /*dx*/) { return Gradients{gradient_for(inputs[turn])}; });
            op(x).backward(gradients[turn]);
            inputs[turn].clear_grad();
            for (const Tensor& leaf : parameters) leaf.clear_grad();
          },
          static_cast<int>(inputs.size()), 0, passes * 4.0 * shape.count()};
}

Work transposes(const Context& context, const Shape& shape) {
  return both_passes(
      context, shape, [](const Tensor& x) { return transpose(x, 1, 2); },
      [](const Array& x) {
        return test::plain_permute(
            x, x.shape.rank() == 3 ? std::vector{0, 2, 1} : std::vector{0, 2, 1, 3});
      },
      4);
}

Work softmaxes(const Context& context, const Shape& shape) {
  return both_passes(
      context, shape, [](const Tensor& x) { return softmax(x, 1); },
      [](const Array& x) { return test::plain_softmax(x, 1); }, 5);
}

Work row_sums(const Context& context, const Shape& shape) {
  const auto reference = [](const Array& x) {
    return Array{{1, 1}, {std::reduce(x.values.begin(), x.values.end())}};
  };
  return both_passes(
      context, shape, [](const Tensor& x) { return sum(x, 1); }, reference, 2);
}

Work gelus(const Context& context, const Shape& shape) {
  const auto reference = [](Array x) {
    for (double& value : x.values) value = test::plain_gelu(value);
    return x;
  };
  return both_passes(context, shape, gelu, reference, 5);
}

Work layer_norms(const Context& context, const Shape& shape) {
  const Array weight = Array::normal({shape.back()}, 1);
  const Array bias = Array::normal({shape.back()}, 2);
  const std::vector<Tensor> leaves{weight.on(context.device).require_grad(),
                                   bias.on(context.device).require_grad()};
  return both_passes(
      context, shape, [=](const Tensor& x) { return layer_norm(x, leaves[0], leaves[1]); },
      [=](const Array& x) { return test::plain_layer_norm(x, weight, bias); }, 5, leaves);
}

// Entries x width x indices.
Work embeddings(const Context& context, const Shape& shape) {
  const Array values = Array::normal({shape[0], shape[1]}, 1);
  const Tensor table = values.on(context.device).require_grad();
  HostRandom random(0, Purpose::other);
  std::vector<std::int32_t> entries(shape[2]);
  for (std::int32_t& entry : entries) entry = random.below(shape[0]);
  const Tensor indices = Tensor::from(context.device, {shape[2]}, entries);
  verify(relative_error(slice(embedding(table, indices), 0, 0, 1),
                        test::plain_slice(values, 0, entries[0], entries[0] + 1)),
         0);
  return {[=, dy = context.rotating_inputs({shape[2], shape[1]})[0]](int /*turn*/) {
            embedding(table, indices).backward(dy);
            table.clear_grad();
          },
          1, 0, 4.0 * shape[1] * (3 * shape[2] + shape[0])};
}

// Batch x heads x tokens x width.
Work attentions(const Context& context, const Shape& shape) {
  std::vector<Tensor> qkv;
  for (int seed = 1; seed <= 3; ++seed)
    qkv.push_back(Array::normal(shape, seed).on(context.device).require_grad());
  const auto first_head = [](const Tensor& x) {
    return Array::of(slice(slice(x, 0, 0, 1), 1, 0, 1));
  };
  const Array last_query = test::plain_slice(first_head(qkv[0]), 2, shape[2] - 1, shape[2]);
  const Array found = first_head(slice(attention(qkv[0], qkv[1], qkv[2]), 2, -1, shape[2]));
  verify(relative_error(found, test::plain_attention(last_query, first_head(qkv[1]),
                                                     first_head(qkv[2]), false)),
         1e-4);
  constexpr int kProducts = 7;  // two forward and five backward
  return {[=, dy = Array::normal(shape, 4).on(context.device)](int /*turn*/) {
            attention(qkv[0], qkv[1], qkv[2]).backward(dy);
            for (const Tensor& leaf : qkv) leaf.clear_grad();
          },
          1, 2.0 * kProducts * shape.count() * shape[2], 12 * 4.0 * shape.count()};
}

// The first shape of each is the ViT's.
const Registration kTransformer([] {
  add_benchmarks("copy", transposes, {{128, 16, 4, 16}, {8, 1'024, 1'024}});
  add_benchmarks("softmax", softmaxes, {{8'192, 16}, {1'024, 8'192}});
  add_benchmarks("sum", row_sums, {{2'048, 64}, {4, 2'097'152}});
  add_benchmarks("gelu", gelus, {{2'048, 128}});
  add_benchmarks("layernorm", layer_norms, {{2'048, 64}, {8'192, 1'024}});
  add_benchmarks("embedding", embeddings, {{96, 128, 2'048}, {32'768, 256, 8'192}});
  add_benchmarks("attention", attentions, {{128, 4, 16, 16}, {8, 4, 256, 64}, {1, 4, 2'048, 64}});
});

}  // namespace
}  // namespace slender::bench
