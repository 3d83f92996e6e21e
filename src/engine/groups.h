#ifndef PURGEFOLD_ENGINE_GROUPS_H
#define PURGEFOLD_ENGINE_GROUPS_H

#include "schemes.h"

namespace purgefold {

// Finds the groups that are on both sides of a fold, at a cost that follows the test groups' rows.
class Groups {
 public:
  // `codes` gives each row's group, from 1.
  Groups(const Timeline& timeline, View<Row> codes);

  bool exist() const { return !codes_.empty(); }

  // Calls `found(training row, test row)` for each row of `train` whose group is tested, until it
  // returns false. Says whether it never did.
  template <typename Found>
  bool each_shared(const RunSet& train, const RunSet& test, const Found& found) {
    ++visit_;
    for (const Run& run : test) {
      for (Row test_row = run.begin; test_row < run.end; ++test_row) {
        const Row group = codes_[test_row] - 1;
        if (visited_[group] == visit_) continue;
        visited_[group] = visit_;
        if (!each_member(group, train, [&](Row row) { return found(row, test_row); })) return false;
      }
    }
    return true;
  }

  bool are_disjoint(const RunSet& train, const RunSet& test) {
    return each_shared(train, test, [](Row /*row*/, Row /*test_row*/) { return false; });
  }

 private:
  template <typename Found>
  bool each_member(Row group, const RunSet& train, const Found& found) const {
    for (Row i = members_.offsets[group]; i < members_.offsets[group + 1]; ++i) {
      for (Row row = members_.begins[i]; row < members_.ends[i]; ++row) {
        if (timeline_.holds(train, row) && !found(row)) return false;
      }
    }
    return true;
  }

  const Timeline& timeline_;
  View<Row> codes_;
  OwnedTable members_;
  std::vector<std::size_t> visited_;
  std::size_t visit_ = 0;
};

inline Groups::Groups(const Timeline& timeline, View<Row> codes)
    : timeline_(timeline), codes_(codes) {
  if (!exist()) return;
  require(codes.size() == static_cast<std::size_t>(timeline.size()), "groups are missing");
  const Row count = *std::max_element(codes.begin(), codes.end());
  members_ = class_table(codes, count);
  visited_.resize(count);
}

}  // namespace purgefold

#endif
