// Works out how a table is written, from its first records. Where two readings are both plausible
// it refuses, and names the flag that settles it.
#pragma once

#include "data/rows.hpp"
#include "data/table/records.hpp"

namespace slender::table {

// With this decimal mark. True and false are 1 and 0.
std::optional<double> cell_number(std::string_view text, char decimal);
// An empty cell, or what programs write for one.
bool is_missing(std::string_view text);
// Whether a name is one that labels usually go by.
bool is_label_name(std::string_view name);

struct Layout {
  Layout(const std::filesystem::path& file, const ReadOptions& options);

  // Calls visit on each record of data.
  void for_each_row(const std::function<void(const Record&)>& visit) const;
  // "3", or "3 (width)".
  std::string describe_column(std::size_t column) const;

  std::filesystem::path path;
  char delimiter;
  char decimal;
  std::size_t width;
  std::vector<std::string> header;  // empty if there is none
  Index first_line;                 // of data
  std::vector<Record> sample;       // the first records of data
};

}  // namespace slender::table
