#ifndef PURGEFOLD_ENGINE_TALLY_H
#define PURGEFOLD_ENGINE_TALLY_H

#include "timeline.h"

namespace purgefold {

// What the audit and the fingerprint need of a set of rows.
struct Summary {
  Row size = 0;
  Row blocks = 0;
  Row bars = 0;
  Row first = 0;
  Row last = 0;
  Time latest_end = kDawn;
  std::uint64_t digest = 0;  // equal for equal rows, however they are cut into runs
};

// Summarises runs without listing their rows.
class Tally {
 public:
  explicit Tally(const Timeline& timeline) : timeline_(timeline) {}

  Summary of(const RunSet& set);
  Summary of(const Rows& rows);
  Row count(const Rows& rows);

  // How many of `rows` are not in `kept`, which is a part of them.
  Row removed(const Rows& rows, const Rows& kept) {
    return rows == kept ? 0 : count(rows) - count(kept);
  }

 private:
  // A summary stays right for every deadline in [latest_kept, earliest_dropped).
  struct Stretch {
    Summary summary;
    Time latest_kept = kDawn;
    Time earliest_dropped = kNever;
  };

  Summary of_run(Run run);
  Summary whole(Run run, Time latest_end) const;
  void add(Summary& sum, const Summary& next) const;
  Stretch of_node(Node node, Run run);
  Stretch of_leaf(Run part) const;

  const Timeline& timeline_;
  RunMemo<Summary> runs_;
  // As walk-forward deadlines advance, only the nodes over labels that end are redone.
  std::unordered_map<std::size_t, Stretch> nodes_;
};

// The same rows as plain runs.
RunSet resolve(const Timeline& timeline, const RunSet& set);

inline Rows resolve(const Timeline& timeline, const Rows& rows) {
  return {resolve(timeline, rows.runs), rows.repeats};
}

}  // namespace purgefold

#endif
