#include "roles.h"

namespace purgefold {

std::vector<RoleRange> role_ranges(const Timeline& timeline, const RoleSets& sets,
                                   double resolution) {
  const Clock& clock = timeline.clock();
  const Time unit = clock.reads_doubles() ? clock.key(1) : 1;
  const auto distance = [&](Row from, Row to) {
    return clock.lengths_between(timeline.start(from), timeline.start(to), unit);
  };
  const double least_gap = resolution * distance(0, timeline.size() - 1);
  const auto continues = [&](const RoleRange& range, Row row) {
    return timeline.bars().of(row) <= timeline.bars().of(range.last) + 1 ||
           distance(range.last, row) < least_gap;
  };

  std::vector<RoleRange> ranges;
  const auto add = [&](Role role, const RunSet& set) {
    for (const Run& run : set) {
      if (ranges.empty() || ranges.back().role != role || !continues(ranges.back(), run.begin)) {
        ranges.push_back({role, run.begin, 0, 0});
      }
      ranges.back().last = run.end - 1;
      ranges.back().count += run.width();
    }
  };
  const RunSet idle = subtract(complement(sets.train, timeline.size()), sets.test);
  add(Role::kTrain, subtract(sets.train, sets.leaking));
  add(Role::kLeaking, sets.leaking);
  add(Role::kTest, sets.test);
  add(Role::kPurged, intersect(idle, sets.purged));
  add(Role::kEmbargoed, intersect(idle, sets.embargoed));
  add(Role::kUnused, subtract(subtract(idle, sets.purged), sets.embargoed));
  std::stable_sort(ranges.begin(), ranges.end(),
                   [](const RoleRange& a, const RoleRange& b) { return a.first < b.first; });
  return ranges;
}

}  // namespace purgefold
