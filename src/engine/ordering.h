#ifndef PURGEFOLD_ENGINE_ORDERING_H
#define PURGEFOLD_ENGINE_ORDERING_H

#include "runs.h"

namespace purgefold {

// Translates between time order and the caller's row numbers, which count from 1.
class Ordering {
 public:
  // `numbers` lists the caller's rows in time order, and is empty if they came sorted.
  Ordering(View<Row> numbers, Row size) : numbers_(numbers), size_(size) {}

  Row number(Row row) const { return numbers_.empty() ? row + 1 : numbers_[row]; }

  // The place in time order of one of the caller's rows.
  Row place(Row number);

  // Row numbers in any order, with any repeats, as plain runs.
  Rows read(View<Row> numbers);

  // Writes the `count` numbers of plain rows, ascending.
  void write(const Rows& rows, Row* out, std::size_t count) const;

 private:
  const Row* places();
  void write_shuffled(const RunSet& runs, Row* out) const;

  View<Row> numbers_;
  Row size_;
  std::vector<Row> places_;
};

// The rows in plain runs, repeats included.
std::size_t plain_size(const Rows& rows);

}  // namespace purgefold

#endif
