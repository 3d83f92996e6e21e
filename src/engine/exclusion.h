#ifndef PURGEFOLD_ENGINE_EXCLUSION_H
#define PURGEFOLD_ENGINE_EXCLUSION_H

#include "timeline.h"

namespace purgefold {

// The rows that one test row's embargo covers.
struct EmbargoZone {
  Run rows;
  Row test_row = 0;
};

// The purge and the embargo: what plain runs of test rows rule out.
class Exclusion {
 public:
  explicit Exclusion(const Timeline& timeline) : timeline_(timeline) {}

  bool has_embargo() const { return !timeline_.margins().embargo.is_zero(); }

  // The rows that overlap no test row.
  RunSet clear_of(const RunSet& test);

  // The embargoed rows, and besides them only rows that overlap a test row. It takes a step for
  // each run, where the zones take one for each row.
  RunSet embargo_hull(const RunSet& test);

  // In order of their first rows.
  std::vector<EmbargoZone> embargo_zones(const RunSet& test) const;

  // The rows of `train` that no embargo covers.
  Rows outside_embargo(const Rows& train, const RunSet& test);

 private:
  // The rows from `from` on that come before `test_row` and do not reach it.
  Run clear_before(Row test_row, Row from) const;
  Row embargo_end(Run test) const;

  const Timeline& timeline_;
  RunMemo<Time> limits_;
  RunMemo<Row> embargo_ends_;
};

}  // namespace purgefold

#endif
