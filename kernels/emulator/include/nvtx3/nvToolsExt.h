// Stands in for the toolkit's header. There is no profiler to hear of ranges.
#pragma once

// NOLINTBEGIN(readability-identifier-naming): NVIDIA chose the names
inline int nvtxRangePushA(const char* /*name*/) { return 0; }
inline int nvtxRangePop() { return 0; }
// NOLINTEND(readability-identifier-naming)
