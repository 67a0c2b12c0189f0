// A finished run's network, with all that is needed to apply it to new samples.
#pragma once

#include "engine/geometry/spectrum.hpp"
#include "engine/io/json.hpp"
#include "engine/io/safetensors.hpp"
#include "models/training/trainer.hpp"

namespace slender {

// A safetensors file's metadata holds our format version, and further details as JSON.
Metadata as_metadata(const Json& details);
Json stored_details(const SafetensorsFile& file);

class TrainedModel {
 public:
  // Writes model.safetensors and components.safetensors.
  static void save(const std::filesystem::path& folder, Trainer& trainer, const Schema& schema);
  TrainedModel(std::filesystem::path folder, const Device& device);

  // Samples from a file, read and standardised as the training data was.
  Rows read(const std::filesystem::path& input, Use use, const ReadOptions& options) const;
  Part part_of(const Rows& rows) const;
  // Of the training representations, so that all inputs share one basis.
  PrincipalComponents components() const;

  std::unique_ptr<Classifier> net;
  Schema schema;
  Shape sample_shape;

 private:
  std::filesystem::path folder_;
  Device device_;
  std::vector<float> means_;
  std::vector<float> scales_;
};

}  // namespace slender
