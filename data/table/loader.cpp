#include "data/table/loader.hpp"

#include <algorithm>
#include <cmath>

namespace slender::table {
namespace {

// Raises the counts of decimals and digits to this number's.
void count_digits(std::string_view number, char decimal, Storage& storage) {
  int digits = 0;
  int decimals = 0;
  bool past_the_mark = false;
  std::size_t at = 0;
  for (; at < number.size() && number[at] != 'e' && number[at] != 'E'; ++at) {
    const bool is_digit = number[at] >= '0' && number[at] <= '9';
    digits += is_digit && (digits > 0 || number[at] != '0') ? 1 : 0;
    decimals += is_digit && past_the_mark ? 1 : 0;
    past_the_mark = past_the_mark || number[at] == decimal;
  }
  const double exponent = at < number.size() ? number_in(number.substr(at + 1)).value_or(0) : 0;
  decimals -= static_cast<int>(std::clamp(exponent, -400.0, 400.0));
  storage.take_finest({.decimals = decimals, .digits = digits});
}

}  // namespace

Loader::Loader(Table& table, Cpu& cpu, const RowsRequest& request)
    : keeps_texts(table.columns.size()),
      table_(table),
      cpu_(cpu),
      request_(request),
      most_rows_(std::min<Index>(kMaxDataBytes / sizeof(double) / table.columns.size(), INT32_MAX)),
      tallies_(cpu.threads()) {}

std::vector<MarkVotes> Loader::read_all() {
  const Layout& layout = table_.layout;
  ColumnNumbers to_parse;
  for (std::size_t at = 0; at < layout.width; ++at) {
    if (ready_numbers(at) == nullptr) to_parse.push_back(at);
  }
  const Index commented_rows = layout.for_each_band_of_rows(cpu_, to_parse, [&](Band band) {
    const Index first_row = table_.count();
    list_rows(band);
    store(band, first_row, to_parse, [](const Record& record, std::size_t at, MarkVotes& votes) {
      return votes.add(record.field(at), record.line);
    });
  });
  if (commented_rows > 0)
    request_.options.note(fmt::format("{}: {} rows start with '# ', and are left out as comments.",
                                      layout.origin, commented_rows));

  std::vector<MarkVotes> votes(layout.width);
  cpu_.parallel_for(std::ssize(votes), 1, [&](Share share) {
    for (Index at = share.begin; at < share.end; ++at) {
      for (const Tallies& own : tallies_) {
        if (!own.empty()) votes[at].add(own[at].votes);
      }
      const Frame::Numbers* numbers = ready_numbers(at);
      if (numbers == nullptr) continue;
      std::ranges::copy(*numbers, table_.columns[at].values.begin());
      const Index filled = std::ranges::count_if(*numbers, [](double x) { return !std::isnan(x); });
      votes[at] = {.filled = filled, .point = filled};
    }
  });
  end_pass(to_parse);
  return votes;
}

void Loader::read_again(const ColumnNumbers& columns) {
  const auto require_same_rows = [&](bool same) {
    if (!same) throw InputError("{} changed while it was read", table_.layout.origin);
  };
  for (const std::size_t at : columns) table_.columns[at].texts = {};
  Index first_row = 0;
  table_.layout.for_each_band_of_rows(cpu_, columns, [&](Band band) {
    require_same_rows(first_row + std::ssize(band) <= table_.count());
    store(band, first_row, columns,
          [&](const Record& record, std::size_t at, MarkVotes& /*unused*/) {
            return cell_number(record.field(at), table_.columns[at].decimal).value_or(NAN);
          });
    first_row += std::ssize(band);
  });
  require_same_rows(first_row == table_.count());
  end_pass(columns);
}

void Loader::list_rows(Band band) {
  const Index rows = table_.count() + std::ssize(band);
  if (rows > most_rows_)
    throw InputError("{} is over the limit of {} GiB, at 8 bytes for each cell",
                     table_.layout.origin, kMaxDataBytes >> 30);
  if (rows > room_) make_room(std::max({rows, 2 * room_, table_.layout.expected_rows}));
  for (const Record& record : band) table_.rows.push_back({record.line, record.written});
  for (Column& column : table_.columns) column.values = {column.values.data(), table_.rows.size()};
}

// One large block comes in huge pages, and a vector for each column would not.
void Loader::make_room(Index rows) {
  room_ = std::min(rows, most_rows_);
  const auto values = cpu_.allocate<double>(room_ * std::ssize(table_.columns));
  double* place = values.get();
  for (Column& column : table_.columns) {
    std::ranges::copy(column.values, place);
    column.values = {place, column.values.size()};
    place += room_;
  }
  table_.values = values;
  cpu_.pool->release_idle_blocks();
}

// Threads share out the rows for the values. The codes of a column's texts depend on their order,
// so for those they share out the columns.
void Loader::store(Band band, Index first_row, const ColumnNumbers& columns, const auto& value_of) {
  const bool measuring = request_.use == Use::measuring;
  cpu_.parallel_for(std::ssize(band), 1, [&](Share share) {
    Tallies& tallies = tallies_[share.worker];
    tallies.resize(table_.columns.size());
    // Down a column, whose cells are alike, for as many rows as stay in the cache.
    constexpr Index kRowsAtOnce = 64;
    for (Index top = share.begin; top < share.end; top += kRowsAtOnce) {
      const Band rows = band.subspan(top, std::min(kRowsAtOnce, share.end - top));
      for (const std::size_t at : columns) {
        const Column& column = table_.columns[at];
        double* place = &column.values[first_row + top];
        Tally& tally = tallies[at];
        for (const Record& record : rows) {
          const double value = value_of(record, at, tally.votes);
          *place++ = value;
          if (measuring && !std::isnan(value))
            count_digits(record.field(at), column.decimal, tally.storage);
        }
      }
    }
  });
  ColumnNumbers with_texts = columns;
  std::erase_if(with_texts, [&](std::size_t at) { return !keeps_texts[at]; });
  cpu_.parallel_for(std::ssize(with_texts), 1, [&](Share share) {
    for (Index i = share.begin; i < share.end; ++i) {
      const std::size_t at = with_texts[i];
      for (const Record& record : band) table_.columns[at].texts.add(record.field(at));
    }
  });
}

void Loader::end_pass(const ColumnNumbers& columns) {
  for (const std::size_t at : columns) table_.columns[at].storage = {};
  for (Tallies& own : tallies_) {
    if (own.empty()) continue;
    for (const std::size_t at : columns) table_.columns[at].storage.take_finest(own[at].storage);
    own.clear();
  }
}

// A frame's numbers need not be written out and read again, unless their texts or digits matter.
const Frame::Numbers* Loader::ready_numbers(std::size_t column) const {
  const Frame* frame = table_.layout.frame;
  if (frame == nullptr || keeps_texts[column] || request_.use == Use::measuring) return nullptr;
  return std::get_if<Frame::Numbers>(&frame->columns[column]);
}

}  // namespace slender::table
