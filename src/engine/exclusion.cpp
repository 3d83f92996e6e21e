#include "exclusion.h"

namespace purgefold {

Run Exclusion::clear_before(Row test_row, Row from) const {
  if (timeline_.margins().censors) {
    // A row that starts before the cutoff has some follow-up left once it is cut.
    const Row edge = timeline_.first_at(timeline_.clock().at(timeline_.cutoff(test_row)));
    return {from, std::min(edge, timeline_.bars().shifted(test_row, 0))};
  }
  // Earlier rows reach the test as soon as their labels pass this row.
  const Row edge = timeline_.bars().shifted(test_row, -timeline_.margins().purge.bars);
  return {from, edge, timeline_.start(edge)};
}

RunSet Exclusion::clear_of(const RunSet& test) {
  const Row size = timeline_.size();
  const auto latest_limit = [this](Run run) { return timeline_.latest_limit(run); };
  RunSet clear;
  clear.reserve(std::min<std::size_t>(test.size() + 1, 64));
  Row reached = 0;
  for (auto run = test.begin(); run != test.end() && reached < size; ++run) {
    append(clear, clear_before(run->begin, reached));

    Time limit = limits_.get(*run, latest_limit);
    while (run + 1 != test.end() && timeline_.start(run[1].begin) < limit) {
      limit = std::max(limit, limits_.get(*++run, latest_limit));
    }
    reached = std::max(reached, timeline_.reach_end(limit, run->end));
  }
  append(clear, {reached, size});
  return clear;
}

Row Exclusion::embargo_end(Run test) const {
  const Margins& margins = timeline_.margins();
  if (margins.embargo.bars == 0) {
    return timeline_.first_at(timeline_.clock().after(timeline_.latest_embargo_end(test)),
                              test.end);
  }
  const Row from = margins.embargo_follows_purge ? timeline_.reach_end(test) : test.end;
  return timeline_.bars().shifted(from - 1, margins.embargo.bars + 1LL);
}

RunSet Exclusion::embargo_hull(const RunSet& test) {
  RunSet hull;
  if (!has_embargo()) return hull;
  hull.reserve(std::min<std::size_t>(test.size(), 64));
  for (const Run& run : test) {
    const Row end = embargo_ends_.get(run, [this](Run rows) { return embargo_end(rows); });
    const bool continues = !hull.empty() && hull.back().end >= run.begin;
    append(hull, {continues ? run.begin : timeline_.bars().shifted(run.begin, 0), end});
    if (end == timeline_.size()) break;
  }
  return hull;
}

std::vector<EmbargoZone> Exclusion::embargo_zones(const RunSet& test) const {
  std::vector<EmbargoZone> zones;
  if (!has_embargo()) return zones;
  const Bars& bars = timeline_.bars();
  const bool is_counted =
      timeline_.margins().embargo.bars > 0 || timeline_.margins().embargo.is_counted;
  for (const Run& run : test) {
    for (Row row = run.begin; row < run.end; ++row) {
      const Row begin = is_counted ? bars.round_up(row + 1)
                                   : timeline_.first_at(timeline_.clock().at(timeline_.end(row)),
                                                        bars.shifted(row, 0));
      zones.push_back({{begin, embargo_end({row, row + 1})}, row});
    }
  }
  if (is_counted) return zones;
  std::stable_sort(zones.begin(), zones.end(), [](const EmbargoZone& a, const EmbargoZone& b) {
    return a.rows.begin < b.rows.begin;
  });
  return zones;
}

Rows Exclusion::outside_embargo(const Rows& train, const RunSet& test) {
  if (intersect(train.runs, embargo_hull(test)).empty()) return train;
  RunSet covered;
  for (const EmbargoZone& zone : embargo_zones(test)) append(covered, zone.rows);
  return keep_within(timeline_, train, complement(covered, timeline_.size()));
}

}  // namespace purgefold
