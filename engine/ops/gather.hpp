// Batches cut from a data set that lives on the device.
#pragma once

#include "engine/counter.hpp"

namespace slender {

struct Batch {
  Tensor images;  // [rows, ...]
  Tensor labels;  // [rows]
};

// Rows come out as (sample - means) * scales. Several runs on one card may share the first two.
struct GatherSource {
  Tensor samples;  // [count, ...], uint8 or float32
  Tensor labels;   // [count], int32
  Tensor means;    // one sample's shape
  Tensor scales;
};

// The samples that int32 `rows` [n] lists. Each must exist; that is not checked.
Batch gather(const GatherSource& source, const Tensor& rows);

// The same for the next line of `batches` [lines, n], going round. Fit for a graph.
Batch gather_next(const GatherSource& source, const Tensor& batches, const Counter& cursor);

}  // namespace slender
