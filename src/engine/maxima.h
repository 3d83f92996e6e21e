#ifndef PURGEFOLD_ENGINE_MAXIMA_H
#define PURGEFOLD_ENGINE_MAXIMA_H

#include "runs.h"

namespace purgefold {

// A chunk's rows fill the bits of one word.
constexpr Row kChunkRows = 64;

inline Row chunk_count(Row rows) { return rows / kChunkRows + (rows % kChunkRows == 0 ? 0 : 1); }

// Chunks [first, last) as a node of a binary tree, which is stored in order with no padding.
struct Node {
  Row first = 0;
  Row last = 0;

  static Node root(Row rows) { return {0, chunk_count(rows)}; }
  static Node leaf(Row chunk) { return {chunk, chunk + 1}; }
  static std::size_t count(Row rows) { return 2 * static_cast<std::size_t>(chunk_count(rows)); }

  bool is_leaf() const { return last - first == 1; }
  Row middle() const { return first + (last - first) / 2; }
  Node left() const { return {first, middle()}; }
  Node right() const { return {middle(), last}; }
  std::size_t slot() const { return is_leaf() ? 2 * first : 2 * middle() - 1; }

  // The part of `run` under this node.
  Run clip(Run run) const {
    const auto end = std::min<std::int64_t>(run.end, std::int64_t{last} * kChunkRows);
    return {std::max(run.begin, first * kChunkRows), static_cast<Row>(end), run.deadline};
  }

  bool is_filled_by(Run part) const {
    return part.width() == std::int64_t{last - first} * kChunkRows;
  }
};

// Completes a tree of maxima whose leaves are set.
inline Time fill_maxima(std::vector<Time>& tree, Node node) {
  const auto of = [&tree](Node child) {
    return child.is_leaf() ? tree[child.slot()] : fill_maxima(tree, child);
  };
  if (!node.is_leaf()) tree[node.slot()] = std::max(of(node.left()), of(node.right()));
  return tree[node.slot()];
}

template <typename TimeOf>
Time scan_maximum(Run run, const TimeOf& time_of) {
  Time latest = kDawn;
  for (Row row = run.begin; row < run.end; ++row) latest = std::max(latest, time_of(row));
  return latest;
}

// The greater of `known` and the latest time in `run`. Later rows come first, since their labels
// tend to end later, and a node that cannot beat them is never opened.
template <typename TimeOf>
Time tree_maximum(View<Time> tree, Node node, Run run, const TimeOf& time_of, Time known = kDawn) {
  const Run part = node.clip(run);
  if (part.width() <= 0 || tree[node.slot()] <= known) return known;
  if (node.is_filled_by(part)) return tree[node.slot()];
  if (node.is_leaf()) return std::max(known, scan_maximum(part, time_of));
  return tree_maximum(tree, node.left(), run, time_of,
                      tree_maximum(tree, node.right(), run, time_of, known));
}

}  // namespace purgefold

#endif
