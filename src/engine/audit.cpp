#include "audit.h"

#include <iterator>

namespace purgefold {

StageCounts count_stages(Tally& tally, const Draft& draft, const Stages& stages, const Rows& held) {
  Rows common{intersect(stages.after_embargo.runs, held.runs), {}};
  const std::vector<Row>& repeats = stages.after_embargo.repeats;
  std::set_intersection(repeats.begin(), repeats.end(), held.repeats.begin(), held.repeats.end(),
                        std::back_inserter(common.repeats));
  return {tally.count(draft.candidates), tally.removed(draft.candidates, stages.after_purge),
          tally.removed(stages.after_purge, stages.after_embargo),
          tally.removed(stages.after_embargo, common), tally.removed(held, common)};
}

RunSet Judge::lost(const Rows& train, const Rows& kept) {
  if (tally_.removed(train, kept) == 0) return {};
  return subtract(resolve(timeline_, train.runs), resolve(timeline_, kept.runs));
}

RunSet Judge::offenders(const Rows& train, const RunSet& test, LeakKind kind) {
  if (kind == LeakKind::kTemporal) return overlapping(train, test);
  if (kind == LeakKind::kEmbargo) return lost(train, without_embargoed(train, test));
  std::vector<Row> rows;
  groups_.each_shared(train.runs, test, [&rows](Row row, Row /*test_row*/) {
    rows.push_back(row);
    return true;
  });
  std::sort(rows.begin(), rows.end());
  RunSet runs;
  for (const Row row : rows) append(runs, {row, row + 1});
  return runs;
}

// An offender meets the furthest-reaching test row so far, or else the next one.
void Judge::add_temporal(const RunSet& offenders, const RunSet& test,
                         std::vector<Leak>& leaks) const {
  if (offenders.empty()) return;
  auto run = test.begin();
  Row next = run->begin;
  Row furthest = next;
  Row reached = 0;
  for (const Run& rows : offenders) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      while (run != test.end() && next <= row) {
        const Row reach_end = timeline_.reach_end({next, next + 1});
        if (reach_end >= reached) {
          reached = reach_end;
          furthest = next;
        }
        if (++next == run->end && ++run != test.end()) next = run->begin;
      }
      const bool meets_next = row >= reached && run != test.end();
      leaks.push_back({row, meets_next ? next : furthest, LeakKind::kTemporal});
    }
  }
}

void Judge::add_embargo(const RunSet& offenders, const RunSet& test,
                        std::vector<Leak>& leaks) const {
  if (offenders.empty()) return;
  const std::vector<EmbargoZone> zones = exclusion_.embargo_zones(test);
  auto next = zones.begin();
  EmbargoZone furthest;
  for (const Run& rows : offenders) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      for (; next != zones.end() && next->rows.begin <= row; ++next) {
        if (next->rows.end >= furthest.rows.end) furthest = *next;
      }
      leaks.push_back({row, furthest.test_row, LeakKind::kEmbargo});
    }
  }
}

std::vector<Leak> Judge::leaks(const Rows& train, const RunSet& test, bool checks_overlap) {
  std::vector<Leak> found;
  const Rows no_overlap = checks_overlap ? without_overlap(train, test) : train;
  add_temporal(lost(train, no_overlap), test, found);
  const Rows in_time = without_embargoed(no_overlap, test);
  add_embargo(lost(no_overlap, in_time), test, found);
  if (groups_.exist()) {
    groups_.each_shared(in_time.runs, test, [&found](Row row, Row test_row) {
      found.push_back({row, test_row, LeakKind::kGroup});
      return true;
    });
  }
  const std::size_t distinct = train.repeats.empty() ? 0 : found.size();
  for (std::size_t i = 0; i < distinct; ++i) {
    const Leak leak = found[i];
    const auto copies = std::equal_range(train.repeats.begin(), train.repeats.end(), leak.row);
    found.insert(found.end(), copies.second - copies.first, leak);
  }
  return found;
}

}  // namespace purgefold
