#include "models/nets/catalog.hpp"

#include "models/nets/cnn.hpp"
#include "models/nets/mlp.hpp"

namespace slender {

std::vector<std::string> model_names() { return {"mlp", "cnn"}; }

std::unique_ptr<Classifier> make_classifier(std::string_view model, Init& init,
                                            const NetSpec& spec) {
  if (model == "mlp") return std::make_unique<Mlp>(init, spec);
  if (model == "cnn") return std::make_unique<Cnn>(init, spec);
  throw InputError("--model: '{}' is not a model", model);
}

}  // namespace slender
