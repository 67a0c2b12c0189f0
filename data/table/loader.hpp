// Passes over a table's records, and stores the values and the texts of some of its columns.
#pragma once

#include "data/table/marks.hpp"

namespace slender::table {

class Loader {
 public:
  Loader(Table& table, Cpu& cpu, const RowsRequest& request);

  // Reads every column with a decimal point, and lists the rows.
  std::vector<MarkVotes> read_all();
  // Each with its own decimal mark.
  void read_again(const ColumnNumbers& columns);

  std::vector<bool> keeps_texts;  // for each column

 private:
  // What one thread has seen of one column.
  struct Tally {
    MarkVotes votes;
    Storage storage;
  };
  using Tallies = std::vector<Tally>;

  void list_rows(Band band);
  void make_room(Index rows);
  void store(Band band, Index first_row, const ColumnNumbers& columns, const auto& value_of);
  void end_pass(const ColumnNumbers& columns);
  const Frame::Numbers* ready_numbers(std::size_t column) const;

  Table& table_;
  Cpu& cpu_;
  const RowsRequest& request_;
  Index most_rows_;
  Index room_ = 0;                // rows in each column
  std::vector<Tallies> tallies_;  // of each thread
};

}  // namespace slender::table
