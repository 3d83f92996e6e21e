#ifndef PURGEFOLD_ENGINE_BARS_H
#define PURGEFOLD_ENGINE_BARS_H

#include "maxima.h"

namespace purgefold {

// Which rows share a prediction time. Without ties a row is a bar, and nothing is stored.
class Bars {
 public:
  // `openers` has a bit for each row that opens a bar; `earlier` counts bars before each chunk.
  // A sketch of a larger table leaves bars out, and gives each row's bar in `numbers`.
  Bars(Row rows, View<std::uint64_t> openers, View<Row> earlier, View<Row> numbers)
      : rows_(rows),
        openers_(openers),
        earlier_(earlier),
        numbers_(numbers),
        count_(of(rows - 1) + 1) {}

  Row count() const { return count_; }

  Row of(Row row) const {
    if (!numbers_.empty()) return numbers_[row];
    if (openers_.empty()) return row;
    return earlier_[row / kChunkRows] + __builtin_popcountll(openers_through(row)) - 1;
  }

  // Bars outside the data give its ends, and one that is left out gives the next.
  Row first_row(std::int64_t bar) const {
    if (bar <= 0) return 0;
    if (bar >= count_) return rows_;
    if (!numbers_.empty()) {
      return static_cast<Row>(std::lower_bound(numbers_.begin(), numbers_.end(), bar) -
                              numbers_.begin());
    }
    if (openers_.empty()) return static_cast<Row>(bar);
    const auto chunk =
        std::upper_bound(earlier_.begin(), earlier_.end(), bar) - earlier_.begin() - 1;
    std::uint64_t word = openers_[chunk];
    for (std::int64_t skip = bar - earlier_[chunk]; skip > 0; --skip) word &= word - 1;
    return static_cast<Row>(chunk * kChunkRows + __builtin_ctzll(word));
  }

  // The first row of the bar that is `offset` bars from that of `row`.
  Row shifted(Row row, std::int64_t offset) const { return first_row(of(row) + offset); }

  // The first row at or after `row` that opens a bar.
  Row round_up(Row row) const {
    if (openers_.empty() || row >= rows_) return row;
    const std::uint64_t ahead = openers_[row / kChunkRows] >> (row % kChunkRows);
    return ahead == 0 ? shifted(row, 1) : row + __builtin_ctzll(ahead);
  }

 private:
  std::uint64_t openers_through(Row row) const {
    return openers_[row / kChunkRows] << (kChunkRows - 1 - row % kChunkRows);
  }

  Row rows_;
  View<std::uint64_t> openers_;
  View<Row> earlier_;
  View<Row> numbers_;
  Row count_;
};

}  // namespace purgefold

#endif
