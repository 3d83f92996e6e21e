#ifndef PURGEFOLD_ENGINE_AUDIT_H
#define PURGEFOLD_ENGINE_AUDIT_H

#include <array>

#include "groups.h"

namespace purgefold {

struct StageCounts {
  Row candidates = 0;
  Row purged = 0;
  Row embargoed = 0;
  Row dropped = 0;
  Row added = 0;
};

// Finalization is whatever lies between the embargo's survivors and the rows now `held`.
StageCounts count_stages(Tally& tally, const Draft& draft, const Stages& stages, const Rows& held);

enum class LeakKind : std::uint8_t { kTemporal, kEmbargo, kGroup };

inline constexpr std::array kLeakNames{"temporal", "embargo", "group"};

struct Leak {
  Row row = 0;
  Row test_row = 0;
  LeakKind kind = LeakKind::kTemporal;
};

// Judges rows as they are, whoever chose them. Test rows are plain runs.
class Judge {
 public:
  Judge(const Timeline& timeline, View<Row> group_codes)
      : timeline_(timeline),
        exclusion_(timeline),
        tally_(timeline),
        groups_(timeline, group_codes) {}

  Tally& tally() { return tally_; }

  Rows without_overlap(const Rows& train, const RunSet& test) {
    return keep_within(timeline_, train, exclusion_.clear_of(test));
  }

  Rows without_embargoed(const Rows& train, const RunSet& test) {
    return exclusion_.outside_embargo(train, test);
  }

  Row count_overlapping(const Rows& train, const RunSet& test) {
    return tally_.removed(train, without_overlap(train, test));
  }

  Row count_embargoed(const Rows& train, const RunSet& test) {
    return tally_.removed(train, without_embargoed(train, test));
  }

  RunSet overlapping(const Rows& train, const RunSet& test) {
    return lost(train, without_overlap(train, test));
  }

  // The rows of `train` with one kind of leak, whatever others they have.
  RunSet offenders(const Rows& train, const RunSet& test, LeakKind kind);

  bool groups_are_disjoint(const Rows& train, const RunSet& test) {
    return !groups_.exist() || groups_.are_disjoint(train.runs, test);
  }

  // Each offending row, under the first kind that fits it, once for each copy.
  std::vector<Leak> leaks(const Rows& train, const RunSet& test, bool checks_overlap);

 private:
  RunSet lost(const Rows& train, const Rows& kept);
  void add_temporal(const RunSet& offenders, const RunSet& test, std::vector<Leak>& leaks) const;
  void add_embargo(const RunSet& offenders, const RunSet& test, std::vector<Leak>& leaks) const;

  const Timeline& timeline_;
  Exclusion exclusion_;
  Tally tally_;
  Groups groups_;
};

}  // namespace purgefold

#endif
