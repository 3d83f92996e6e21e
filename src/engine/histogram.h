#ifndef PURGEFOLD_ENGINE_HISTOGRAM_H
#define PURGEFOLD_ENGINE_HISTOGRAM_H

#include <algorithm>
#include <cmath>

#include "types.h"

namespace purgefold {

// The rows of a lazy table are counted in bins, in order of prediction time. A fold's filter keeps
// all of a bin's rows or none. This finds the bins that it keeps without visiting each of them.
class Histogram {
 public:
  // One term of a filter: those of the bins [begin, end) whose labels end before `late`. Labels
  // that are instants must end before `onto`, which is never later. Infinity sets no limit.
  struct Filter {
    Row begin = 0;
    Row end = 0;
    double onto = HUGE_VAL;
    double late = HUGE_VAL;
  };

  // Neighbouring bins that are all kept, and the greatest of their values.
  struct Block {
    Row begin = 0;
    Row end = 0;
    double greatest = -HUGE_VAL;
  };

  // For each bin: when its labels end, whether they are instants, and a value to take maxima of.
  Histogram(View<double> ends, View<int> are_instants, View<double> values)
      : size_(static_cast<Row>(ends.size())), are_instants_(are_instants) {
    require(are_instants.size() == ends.size() && values.size() == ends.size(),
            "their bins differ in length");
    nodes_.resize(2 * ends.size());
    if (size_ > 0) build(0, 0, size_, ends, values);
  }

  // Adds the bins that `filter` keeps to `blocks`, which must all be earlier ones.
  void append_kept(const Filter& filter, std::vector<Block>& blocks) const {
    require(filter.begin >= 0 && filter.end <= size_, "a filter is outside their bins");
    if (filter.begin < filter.end) descend(0, 0, size_, filter, blocks);
  }

 private:
  // A summary of some neighbouring bins. Its left child comes next, and then its right child.
  struct Node {
    double earliest = 0;
    double latest = 0;
    double greatest = 0;
  };

  static std::size_t right_child(std::size_t node, Row left_size) {
    return node + 2 * static_cast<std::size_t>(left_size);
  }

  static bool is_before(double end, double limit) { return end < limit || limit == HUGE_VAL; }

  Node build(std::size_t node, Row begin, Row end, View<double> ends, View<double> values) {
    if (end - begin == 1) return nodes_[node] = {ends[begin], ends[begin], values[begin]};
    const Row middle = begin + (end - begin) / 2;
    const Node left = build(node + 1, begin, middle, ends, values);
    const Node right = build(right_child(node, middle - begin), middle, end, ends, values);
    return nodes_[node] = {std::min(left.earliest, right.earliest),
                           std::max(left.latest, right.latest),
                           std::max(left.greatest, right.greatest)};
  }

  void descend(std::size_t node, Row begin, Row end, const Filter& filter,
               std::vector<Block>& blocks) const {
    const Node& bins = nodes_[node];
    if (end <= filter.begin || begin >= filter.end || !is_before(bins.earliest, filter.late)) {
      return;
    }
    const bool is_leaf = end - begin == 1;
    const double limit = is_leaf && are_instants_[begin] == 0 ? filter.late : filter.onto;
    if (begin >= filter.begin && end <= filter.end && is_before(bins.latest, limit)) {
      if (blocks.empty() || blocks.back().end < begin) blocks.push_back({begin, end});
      blocks.back().end = end;
      blocks.back().greatest = std::max(blocks.back().greatest, bins.greatest);
    } else if (!is_leaf) {
      const Row middle = begin + (end - begin) / 2;
      descend(node + 1, begin, middle, filter, blocks);
      descend(right_child(node, middle - begin), middle, end, filter, blocks);
    }
  }

  Row size_;
  View<int> are_instants_;
  std::vector<Node> nodes_;
};

}  // namespace purgefold

#endif
