#include "engine/io/json.hpp"
#include "models/apps/commands.hpp"

namespace slender {

void fetch_command(const CommonOptions& options, const std::string& dataset) {
  const std::string place = fetch_dataset(dataset, options.data_sources()).string();
  if (options.json) return print_json({{"dataset", dataset}, {"path", place}});
  fmt::print("{} is in {}\n", dataset, place);
}

}  // namespace slender
