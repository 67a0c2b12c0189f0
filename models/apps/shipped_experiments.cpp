#include "models/apps/shipped_experiments.hpp"

#include "models/apps/experiment_app.hpp"
#include "models/nets/imagenet.hpp"
#include "models/papers/catalog.hpp"

namespace slender {
namespace {

int run_exp_rank(int argc, const char* const* argv) {
  const auto ranks = std::make_shared<std::set<int>>(std::set{2, 4, 8, 16});
  const auto set_ranks = [&](const std::vector<std::string>& texts) {
    ranks->clear();
    for (const std::string& text : texts)
      ranks->insert(kinds::Number{1, RunSpec::kMaxWidth}.read("ranks", text));
  };
  return run_experiment(rank_experiment(ranks), argc, argv, [&](CLI::App& app) {
    app.add_option_function<std::vector<std::string>>("--ranks", set_ranks,
                                                      "The ranks to try (default 2,4,8,16)")
        ->delimiter(',')
        ->type_name("LIST");
  });
}

int run_exp_id_mnist(int argc, const char* const* argv) {
  const auto luminance = std::make_shared<std::optional<float>>();
  return run_experiment(id_mnist_experiment(luminance), argc, argv, [&](CLI::App& app) {
    add_number(app, "luminance", *luminance, 0.0F, 1e5F,
               "The largest shift, for pixels from 0 to 1 (default 1000; quick, 100)");
  });
}

int run_exp_id_pretrained(int argc, const char* const* argv) {
  const auto given = std::make_shared<PretrainedOptions>();
  const auto set_nets = [&](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t equals = pair.find('=');
      if (equals == std::string::npos) throw InputError("--net: '{}' is not ARCH=FILE", pair);
      if (std::ranges::count(pairs, pair) > 1) throw InputError("--net: {} is given twice", pair);
      given->nets.push_back({pair.substr(0, equals), pair.substr(equals + 1), {}});
    }
  };
  const auto set_errors = [&](const std::vector<std::string>& errors) {
    if (errors.size() != given->nets.size())
      throw InputError("--top5-errors: {} for {} networks", errors.size(), given->nets.size());
    for (std::size_t i = 0; i < errors.size(); ++i)
      given->nets[i].top5_error = kinds::Number<double>{0, 100}.read("top5-errors", errors[i]);
  };
  return run_experiment(id_pretrained_experiment(given), argc, argv, [&](CLI::App& app) {
    app.add_option_function<std::vector<std::string>>(
           "--net", set_nets, "An architecture and its safetensors file; one or more")
        ->type_name("ARCH=FILE");
    app.add_option("--images", given->images, "A folder of photos")->type_name("DIR");
    app.add_option("--fine-tune", given->fine_tuned, "Only these architectures (default: all)")
        ->delimiter(',')
        ->check(CLI::IsMember(imagenet_architectures()).description(""))
        ->type_name("LIST");
    app.add_option_function<std::vector<std::string>>(
           "--top5-errors", set_errors,
           "Each network's, in percent (default: measured, if each photo's name starts with its "
           "ImageNet class and _)")
        ->delimiter(',')
        ->type_name("LIST");
  });
}

int run_exp_papers(int argc, const char* const* argv) {
  const auto given = std::make_shared<PapersOptions>();
  return run_experiment(papers_experiment(given), argc, argv, [&](CLI::App& app) {
    app.add_option("--only", given->only, "Some of the parts")
        ->delimiter(',')
        ->check(CLI::IsMember(paper_parts()))
        ->type_name("LIST");
    add_path(app, "--weights", given->weights,
             "A folder with torchvision's first weights, each as ARCH/model.safetensors");
    app.add_option("--networks", given->networks, "Only these of its architectures")
        ->delimiter(',')
        ->check(CLI::IsMember(imagenet_architectures()).description(""))
        ->type_name("LIST");
    app.add_option("--classes", given->classes, "Photos in a folder for each class")
        ->type_name("DIR");
    app.add_option("--images", given->images,
                   "Photos of many classes (default: those of --classes)")
        ->type_name("DIR");
  });
}

}  // namespace

int run_shipped_experiment(std::string_view name, int argc, const char* const* argv) {
  // These four have flags of their own.
  if (name == "exp-rank") return run_exp_rank(argc, argv);
  if (name == "exp-id-mnist") return run_exp_id_mnist(argc, argv);
  if (name == "exp-id-pretrained") return run_exp_id_pretrained(argc, argv);
  if (name == "exp-papers") return run_exp_papers(argc, argv);
  for (const Experiment& experiment : shipped_experiments()) {
    if (experiment.name == name) return run_experiment(experiment, argc, argv);
  }
  throw std::logic_error(fmt::format("no experiment is called {}", name));
}

}  // namespace slender
