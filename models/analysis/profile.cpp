#include "models/analysis/profile.hpp"

#include <utility>

#include "engine/autograd.hpp"
#include "models/analysis/statistics.hpp"
#include "models/training/evaluate.hpp"

namespace slender {
namespace {

// Every image's activations after some number of steps, in one buffer.
class Activations {
 public:
  Activations(Network& net, const Part& images) : net_(net), images_(images) {}

  // A smaller layer overwrites the last one in place, since each batch lands at or before where its
  // input was. For a larger one the buffer is given back, and the images go through the network
  // again, unless it is still so small that it hardly adds to the memory.
  Tensor advance_to(std::size_t end) {
    const Tensor image = images_.slice(0, 1).images;
    Shape shape = net_.run(image, 0, end).shape();
    const Index after = shape.count();
    const Index before = current_ ? current_.count() / images_.count() : 0;
    const bool in_place = after <= before;
    const bool is_small = 16 * after <= widest_so_far_;
    if (!in_place && !is_small) current_ = {};
    widest_so_far_ = std::max(widest_so_far_, after);
    images_.device().backend().pool->release_idle_blocks();
    shape[0] = images_.count();
    Tensors next{in_place ? current_.view(shape) : Tensor::empty(images_.device(), shape)};

    // In fours, which keeps the views aligned. A GPU has the memory, and needs the work.
    const Index budget = images_.device().is_cuda() ? 32'000'000 : 2'000'000;
    const Index widest = std::max(after, current_ ? before : image.count());
    const auto size = static_cast<int>(std::clamp<Index>(budget / widest / 4 * 4, 4, 128));
    const auto advance = [&](int first, int rows) {
      return Tensors{current_ ? net_.run(rows_of(current_, first, rows).clone(), done_, end)
                              : net_.run(images_.slice(first, rows).images, 0, end)};
    };
    run_in_batches(net_, images_.count(), size, advance, next);
    images_.device().backend().pool->release_idle_blocks();
    done_ = end;
    return current_ = next.front();
  }

 private:
  static Tensor rows_of(const Tensor& whole, Index first, int rows) {
    Shape shape = whole.shape();
    shape[0] = rows;
    return whole.view(shape, first * shape.count(1, shape.rank()));
  }

  Network& net_;
  const Part& images_;
  Tensor current_;
  std::size_t done_ = 0;
  Index widest_so_far_ = 0;  // of one image
};

Layer mean_over(const std::vector<LayerMeasures>& classes) {
  Layer mean{{}, classes};
  mean.name = classes.front().name;
  mean.relative_depth = classes.front().relative_depth;
  mean.columns = classes.front().columns;
  for (const auto count :
       {&Measures::rows, &Measures::duplicates, &Measures::near_copies, &Measures::pc_id})
    (mean.*count).value = summary_of(classes, count).mean;
  for (const auto measure :
       {&Measures::dimension, &Measures::dimension_low, &Measures::dimension_high,
        &Measures::tied_share, &Measures::erank, &Measures::participation_ratio,
        &Measures::stable_rank, &Measures::rankme, &Measures::twonn, &Measures::twonn_likelihood,
        &Measures::mle})
    mean.*measure = summary_of(classes, measure).mean;
  mean.twonn_sd = summary_of(classes, &Measures::twonn).deviation;
  if (std::isnan(mean.dimension)) mean.dimension_reason = classes.front().dimension_reason;
  mean.plateau = !std::isnan(mean.dimension);
  for (const LayerMeasures& own : classes) {
    if (!own.dimension_scale) continue;
    mean.plateau = mean.plateau && own.plateau;
    if (!mean.dimension_scale) mean.dimension_scale = own.dimension_scale;
    if (own.dimension_caveat && !mean.dimension_caveat)
      mean.dimension_caveat =
          fmt::format("Class {}: {}", own.class_name.value(), *own.dimension_caveat);
  }
  return mean;
}

// Each at its own scale.
Profile measure_each_layer(Network& net, const Part& images, const ProfileOptions& options) {
  struct Stop {
    std::string name;
    std::size_t steps;
    double depth;
  };
  std::vector<Stop> stops{{"input", 0, 0}};
  double depth = 0;
  for (std::size_t step = 0; step < net.steps().size(); ++step) {
    depth += net.steps()[step].layers;
    if (!net.steps()[step].tap.empty()) stops.push_back({net.steps()[step].tap, step + 1, depth});
  }

  const NoGrad no_grad;
  net.eval();
  Activations activations(net, images);
  DimensionOptions how{
      .subsamples = options.subsamples, .plain = options.plain, .distances = false};
  if (!options.plain) how.labels = images.labels();
  Profile layers;
  for (const Stop& stop : stops) {
    how.scales = options.scales_of_last_hidden && layers.size() + 2 == stops.size();
    const Dimension dimension(activations.advance_to(stop.steps), how);
    layers.push_back({{Measures::of(dimension), stop.name, stop.depth / depth}});
    if (options.observer)
      options.observer(static_cast<int>(layers.size()), static_cast<int>(stops.size()), stop.name);
  }
  return layers;
}

}  // namespace

Profile profile_layers(Network& net, const Part& images, const ProfileOptions& options) {
  Profile layers = measure_each_layer(net, images, options);
  put_on_one_scale(layers);
  return layers;
}

Profile profile_by_class(Network& net, const Part& images,
                         const std::vector<std::string>& class_names, ProfileOptions options) {
  const std::vector<std::int32_t> labels = images.source.labels.download<std::int32_t>();
  const auto observer = std::exchange(options.observer, {});
  options.subsamples = 5;
  std::vector<std::vector<LayerMeasures>> by_layer;
  for (int label = 0; label < std::ssize(class_names); ++label) {
    Part own = images;
    std::erase_if(own.rows, [&](int row) { return labels[row] != label; });
    if (own.count() < 10) continue;
    const Profile layers = measure_each_layer(net, own, options);
    by_layer.resize(layers.size());
    for (std::size_t i = 0; i < layers.size(); ++i)
      by_layer[i].emplace_back(layers[i]).class_name = class_names[label];
    if (observer) observer(label + 1, static_cast<int>(class_names.size()), class_names[label]);
  }
  if (by_layer.empty())
    throw InputError(
        "`per-class` needs labels, such as a folder for each class, and a class of at least 10 "
        "samples");

  std::vector<Measures*> every_class_and_layer;
  for (std::vector<LayerMeasures>& classes : by_layer) {
    for (Measures& own : classes) every_class_and_layer.push_back(&own);
  }
  put_on_one_scale(std::move(every_class_and_layer));

  Profile means;
  for (const std::vector<LayerMeasures>& classes : by_layer) means.push_back(mean_over(classes));
  return means;
}

}  // namespace slender
