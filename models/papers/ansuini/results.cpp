#include "models/papers/ansuini/results.hpp"

#include "models/analysis/statistics.hpp"
#include "models/papers/ansuini/paper.hpp"

namespace slender {

std::vector<double> papers_profile(const ProfiledRun& run) {
  using namespace ansuini_paper;
  if (run.model == "vgg16" && run.method == "fine-tuned") return kVgg16R;
  if (run.model == "small" && run.dataset == "mnist" && kSmallNet.contains(run.method))
    return kSmallNet.at(run.method);
  std::vector<double> twonn(run.layers.size(), NAN);
  if (run.method == "trained" && kNetworks.contains(run.model))
    twonn.at(twonn.size() - 2) = kNetworks.at(run.model).twonn;
  return twonn;
}

Table each_profile(const ProfiledRuns& runs) {
  Table table{
      "each-run",
      "The runs behind the means. The last three columns are the whole network's, in percent.",
      {"Network", "Study", "Seed", "Class", "Layer", "Depth", "TwoNN", "Paper", "Rank",
       "Training accuracy", "Test accuracy", "Top-5 error"}};
  for (const ProfiledRun& run : runs) {
    const std::vector<double> paper = papers_profile(run);
    for (std::size_t i = 0; i < run.layers.size(); ++i) {
      const Layer& layer = run.layers[i];
      for (const LayerMeasures& own : layer.classes.value_or(std::vector<LayerMeasures>{layer})) {
        table.rows.push_back(
            {run.model, run.method, std::to_string(run.seed), own.class_name.value_or("all"),
             own.name, fixed(own.relative_depth, 2), fixed(own.twonn, 2), fixed(paper.at(i)),
             fixed(own.erank), fixed(run.train_accuracy.value_or(NAN)),
             fixed(run.test_accuracy.value_or(NAN)), fixed(run.top5_error.value_or(NAN))});
      }
    }
  }
  return table;
}

}  // namespace slender
