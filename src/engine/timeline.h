#ifndef PURGEFOLD_ENGINE_TIMELINE_H
#define PURGEFOLD_ENGINE_TIMELINE_H

#include "bars.h"
#include "labels.h"

namespace purgefold {

// Trees of per-chunk maxima, for the times that are given row by row. The others are empty.
struct Maxima {
  View<Time> ends;
  View<Time> limits;
  View<Time> embargo_ends;
};

// Answers questions about labels. It owns nothing, so making one is free.
class Timeline {
 public:
  Timeline(const Labels& labels, const Bars& bars, const Maxima& maxima)
      : labels_(labels), bars_(bars), maxima_(maxima) {}

  Row size() const { return labels_.size; }
  const Labels& labels() const { return labels_; }
  const Clock& clock() const { return labels_.clock; }
  const Bars& bars() const { return bars_; }
  const Maxima& maxima() const { return maxima_; }

  Time start(Row row) const { return clock().key(labels_.starts[row]); }

  // Never, for a horizon in bars that runs past the data.
  Time end(Row row) const {
    const Span& horizon = labels_.horizon;
    if (horizon.ends.exists()) return clock().key(horizon.ends[row]);
    if (horizon.bars == 0) return clock().later(start(row), horizon.length);
    const Row last = bars_.shifted(row, horizon.bars);
    return last == size() ? kNever : start(last);
  }

  // A time as users are told it: past the data is the last bar.
  double reported(Time time) const {
    return clock().stored(time == kNever ? start(size() - 1) : time);
  }

  // A row reaches the bars before its limit, and then as many more as the purge counts.
  Time limit(Row row) const {
    const Time label_end = end(row);
    const Time purged = purged_end(row, label_end);
    const bool is_instant = clock().at(label_end) <= start(row);
    return is_instant ? clock().after(purged) : clock().at(purged);
  }

  bool holds(const RunSet& set, Row row) const {
    const Run* run = find_run(set, row);
    return run != nullptr && (run->is_plain() || limit(row) <= run->deadline);
  }

  // The first bar's row, from `from` on, whose time is not before `time`.
  Row first_at(Time time, Row from = 0) const {
    return bars_.round_up(gallop(from, size(), [&](Row row) { return start(row) < time; }));
  }

  // One past the reach of rows that end before `from` and have this latest limit.
  Row reach_end(Time latest_limit, Row from) const {
    const Row end = first_at(latest_limit, from);
    return labels_.purge.bars == 0 ? end : bars_.shifted(end - 1, labels_.purge.bars + 1LL);
  }

  Row reach_end(Run rows) const { return reach_end(latest_limit(rows), rows.end); }

  Time latest_end(Run rows) const {
    return latest(maxima_.ends, rows, [this](Row row) { return end(row); });
  }

  Time latest_limit(Run rows) const {
    if (!maxima_.limits.empty() || rows.width() == 1 || maxima_.ends.empty()) {
      return latest(maxima_.limits, rows, [this](Row row) { return limit(row); });
    }
    // An instant can be the latest of some labels only if the last of them is one too.
    const Time as_interval = clock().at(clock().later(latest_end(rows), labels_.purge.length));
    return std::max(as_interval, limit(rows.end - 1));
  }

  // If not, a later row never has an earlier limit.
  bool limits_can_fall() const { return !maxima_.limits.empty() || !maxima_.ends.empty(); }

  // No row under `node` has a later limit. Only where limits can fall.
  Time limit_bound(Node node) const {
    if (!maxima_.limits.empty()) return maxima_.limits[node.slot()];
    return clock().after(clock().later(maxima_.ends[node.slot()], labels_.purge.length));
  }

  // The latest time from which an embargo of these rows is measured. With a calendar purge, only
  // for single rows.
  Time embargo_origin(Run rows) const;

  // The last time that an embargo given as a duration covers.
  Time latest_embargo_end(Run rows) const;

  std::vector<Time> build_limit_maxima() const;
  std::vector<Time> build_embargo_maxima() const;

 private:
  Time purged_end(Row row, Time label_end) const {
    const Span& purge = labels_.purge;
    return purge.ends.exists() ? clock().key(purge.ends[row])
                               : clock().later(label_end, purge.length);
  }

  Time given_embargo_end(Row row) const { return clock().key(labels_.embargo.ends[row]); }

  template <typename TimeOf>
  Time latest(View<Time> tree, Run rows, const TimeOf& time_of) const {
    if (tree.empty()) return time_of(rows.end - 1);
    if (rows.width() <= kChunkRows) return scan_maximum(rows, time_of);
    return tree_maximum(tree, Node::root(size()), rows, time_of);
  }

  Labels labels_;
  Bars bars_;
  Maxima maxima_;
};

// The rows that are also in `set`, repeats and all.
Rows keep_within(const Timeline& timeline, const Rows& rows, const RunSet& set);

}  // namespace purgefold

#endif
