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
  Timeline(const Labels& labels, const Margins& margins, const Bars& bars, const Maxima& maxima)
      : labels_(labels), margins_(margins), bars_(bars), maxima_(maxima) {}

  Row size() const { return labels_.size; }
  const Labels& labels() const { return labels_; }
  const Margins& margins() const { return margins_; }
  const Clock& clock() const { return labels_.clock; }
  const Bars& bars() const { return bars_; }
  const Maxima& maxima() const { return maxima_; }

  Time start(Row row) const { return clock().key(labels_.starts[row]); }

  // Never, for a horizon in bars that runs past the data.
  Time end(Row row) const {
    const Extent& horizon = labels_.horizon;
    if (horizon.ends.exists()) return clock().key(horizon.ends[row]);
    if (horizon.bars == 0) return clock().later(start(row), horizon.length);
    const Row last = bars_.shifted(row, horizon.bars);
    return last == size() ? kNever : start(last);
  }

  // A time as users are told it. A count past the data ends at the last bar; an open label never.
  double reported(Time time) const {
    const bool is_cut = time == kNever && !labels_.horizon.ends.exists();
    return clock().stored(is_cut ? start(size() - 1) : time);
  }

  // A row reaches the bars before its limit, and then as many more as the purge counts.
  Time limit(Row row) const {
    const Time label_end = end(row);
    const Time purged = purged_end(row, label_end);
    const bool is_instant = clock().at(label_end) <= start(row);
    return is_instant || margins_.purge.is_counted ? clock().after(purged) : clock().at(purged);
  }

  // When the labels of earlier rows are cut, if the margins censor and `test_row` is tested.
  Time cutoff(Row test_row) const {
    return margins_.cutoffs.exists() ? clock().key(margins_.cutoffs[test_row]) : start(test_row);
  }

  bool holds(const RunSet& set, Row row) const {
    const Run* run = find_run(set, row);
    return run != nullptr && (run->is_plain() || limit(row) <= run->deadline);
  }

  // The first bar's row, from `from` on, whose time is not before `time`.
  Row first_at(Time time, Row from = 0) const {
    return bars_.round_up(gallop(from, size(), [&](Row row) { return start(row) < time; }));
  }

  // The first row beyond the reach of some rows, which all lie before the row `from` and whose
  // latest limit is `latest_limit`.
  Row reach_end(Time latest_limit, Row from) const {
    const Row end = first_at(latest_limit, from);
    return margins_.purge.bars == 0 ? end : bars_.shifted(end - 1, margins_.purge.bars + 1LL);
  }

  Row reach_end(Run rows) const { return reach_end(latest_limit(rows), rows.end); }

  Time latest_end(Run rows) const {
    return latest(maxima_.ends, rows, [this](Row row) { return end(row); });
  }

  Time latest_limit(Run rows) const {
    if (!maxima_.limits.empty() || rows.width() == 1 || maxima_.ends.empty()) {
      return latest(maxima_.limits, rows, [this](Row row) { return limit(row); });
    }
    // The tree holds label ends, not limits. An interval's limit follows from its end, but an
    // instant's is one step later, since it reaches the bar at its end too. An instant can have
    // the latest end only if it is in the last row's bar and no label there is longer. The last
    // row is then an instant as well, so its limit covers that case.
    const Time as_interval = clock().at(clock().later(latest_end(rows), margins_.purge.length));
    return std::max(as_interval, limit(rows.end - 1));
  }

  // Whether a later row can have an earlier limit, as when labels differ in length.
  bool limits_can_fall() const { return !maxima_.limits.empty() || !maxima_.ends.empty(); }

  // No row under `node` has a later limit. Only where limits can fall.
  Time limit_bound(Node node) const {
    if (!maxima_.limits.empty()) return maxima_.limits[node.slot()];
    return clock().after(clock().later(maxima_.ends[node.slot()], margins_.purge.length));
  }

  // The latest time from which an embargo of these rows is measured. A purge that is given row by
  // row need not grow with the label's end, so `rows` must then be a single row.
  Time embargo_origin(Run rows) const;

  // The last time that an embargo given as a duration covers.
  Time latest_embargo_end(Run rows) const;

  std::vector<Time> build_limit_maxima() const;
  std::vector<Time> build_embargo_maxima() const;

 private:
  Time purged_end(Row row, Time label_end) const {
    const Extent& purge = margins_.purge;
    return purge.ends.exists() ? clock().key(purge.ends[row])
                               : clock().later(label_end, purge.length);
  }

  Time given_embargo_end(Row row) const { return clock().key(margins_.embargo.ends[row]); }

  template <typename TimeOf>
  Time latest(View<Time> tree, Run rows, const TimeOf& time_of) const {
    if (tree.empty()) return time_of(rows.end - 1);
    if (rows.width() <= kChunkRows) return scan_maximum(rows, time_of);
    return tree_maximum(tree, Node::root(size()), rows, time_of);
  }

  Labels labels_;
  Margins margins_;
  Bars bars_;
  Maxima maxima_;
};

// The rows that are also in `set`, repeats and all.
Rows keep_within(const Timeline& timeline, const Rows& rows, const RunSet& set);

}  // namespace purgefold

#endif
