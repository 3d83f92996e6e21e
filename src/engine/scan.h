#ifndef PURGEFOLD_ENGINE_SCAN_H
#define PURGEFOLD_ENGINE_SCAN_H

#include "labels.h"

namespace purgefold {

// What one pass over the times finds. The pass stops at the first row that is out of order.
struct Scan {
  bool is_sorted = true;
  std::vector<Row> faults;  // a time is not valid, or the label ends before it starts
  Row bars = 0;
  std::vector<std::uint64_t> openers;  // see Bars
  std::vector<Row> earlier;
  std::vector<Time> end_maxima;  // a tree, if label ends are given row by row
};

Scan scan_labels(const Labels& labels);

}  // namespace purgefold

#endif
