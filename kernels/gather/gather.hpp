// Builds a batch from a data set on the device: picks rows, converts them to float32 and
// standardises them, out = (sample - means) * scales, and picks their labels.
#pragma once

#include "kernels/runtime/contract.hpp"
#include "kernels/runtime/counter.hpp"

namespace slender::kernels {

struct Gather {
  const void* samples;  // any number of rows of `width` values
  bool samples_are_bytes;
  const std::int32_t* labels;
  const float* means;   // width
  const float* scales;  // width
  int width;

  // The batch takes the rows order[0 .. rows). With a cursor, `order` holds `batches` such lists,
  // and each launch takes the next, going round.
  const std::int32_t* order;
  int rows;
  Counter* cursor = nullptr;
  int batches = 1;

  float* out;
  std::int32_t* out_labels;

  void run(Cpu& cpu) const;
  void run(Cuda& cuda) const;
};

}  // namespace slender::kernels
