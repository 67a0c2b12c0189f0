// Decides which of a table's first records are titles, which is the header, and where data starts.
#pragma once

#include "data/rows.hpp"
#include "data/table/records.hpp"

namespace slender::table {

// Returns the number of the first record of data, and fills `header` if there is one.
std::size_t find_data(const std::vector<Record>& records, std::size_t width, char decimal,
                      const std::string& name, const ReadOptions& options,
                      std::vector<std::string>& header);

}  // namespace slender::table
