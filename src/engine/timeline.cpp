#include "timeline.h"

#include <iterator>

namespace purgefold {
namespace {

template <typename TimeOf>
std::vector<Time> build_maxima(Row size, const TimeOf& time_of) {
  std::vector<Time> tree(Node::count(size));
  for (Row chunk = 0; chunk < chunk_count(size); ++chunk) {
    const Node leaf = Node::leaf(chunk);
    tree[leaf.slot()] = scan_maximum(leaf.clip({0, size}), time_of);
  }
  fill_maxima(tree, Node::root(size));
  return tree;
}

}  // namespace

Time Timeline::embargo_origin(Run rows) const {
  const Time label_end = latest_end(rows);
  if (!margins_.embargo_follows_purge) return label_end;
  const Time purge_end = purged_end(rows.end - 1, label_end);
  // Only a purge in bars can carry the reach past that time.
  return margins_.purge.bars == 0 ? purge_end : std::max(purge_end, start(reach_end(rows) - 1));
}

Time Timeline::latest_embargo_end(Run rows) const {
  if (!margins_.embargo.ends.exists()) {
    return clock().later(embargo_origin(rows), margins_.embargo.length);
  }
  return latest(maxima_.embargo_ends, rows, [this](Row row) { return given_embargo_end(row); });
}

std::vector<Time> Timeline::build_limit_maxima() const {
  if (!margins_.purge.ends.exists()) return {};
  return build_maxima(size(), [this](Row row) { return limit(row); });
}

std::vector<Time> Timeline::build_embargo_maxima() const {
  if (!margins_.embargo.ends.exists()) return {};
  return build_maxima(size(), [this](Row row) { return given_embargo_end(row); });
}

Rows keep_within(const Timeline& timeline, const Rows& rows, const RunSet& set) {
  Rows kept{intersect(rows.runs, set), {}};
  std::copy_if(rows.repeats.begin(), rows.repeats.end(), std::back_inserter(kept.repeats),
               [&](Row row) { return timeline.holds(set, row); });
  return kept;
}

}  // namespace purgefold
