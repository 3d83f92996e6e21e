#ifndef PURGEFOLD_ENGINE_RUNS_H
#define PURGEFOLD_ENGINE_RUNS_H

#include <algorithm>
#include <unordered_map>

#include "types.h"

namespace purgefold {

// The rows of [begin, end) whose labels are over by `deadline`: all of them in a plain run. The
// deadline keeps a fold to a few runs however many long labels puncture it.
struct Run {
  Row begin = 0;
  Row end = 0;
  Time deadline = kNever;

  Row width() const { return end - begin; }
  bool is_plain() const { return deadline == kNever; }
  bool operator==(const Run& other) const {
    return begin == other.begin && end == other.end && deadline == other.deadline;
  }
};

// Ascending, disjoint and not empty.
using RunSet = std::vector<Run>;

// Rows that may repeat, as a bootstrap's do. `repeats` lists each copy after the first, ascending.
struct Rows {
  RunSet runs;
  std::vector<Row> repeats;

  bool operator==(const Rows& other) const {
    return runs == other.runs && repeats == other.repeats;
  }
};

// Adds a run that begins no earlier than the last one, joining the two where they touch.
inline void append(RunSet& set, Run run) {
  if (run.begin >= run.end) return;
  if (!set.empty() && set.back().end >= run.begin && set.back().deadline == run.deadline) {
    set.back().end = std::max(set.back().end, run.end);
  } else {
    set.push_back(run);
  }
}

RunSet intersect(const RunSet& a, const RunSet& b);

// The other rows of [0, size).
RunSet complement(const RunSet& plain, Row size);

RunSet subtract(const RunSet& set, const RunSet& plain);

// The run that spans `row`, or null.
const Run* find_run(const RunSet& set, Row row);

// The first row of [from, to) that fails `holds`, which is true up to some row and false after.
// Strides double from `from`, so a near answer costs little.
template <typename Predicate>
Row gallop(Row from, Row to, Predicate holds) {
  for (std::int64_t stride = 1; stride <= to - from; stride *= 2) {
    const Row probe = static_cast<Row>(from + stride - 1);
    if (!holds(probe)) {
      to = probe;
      break;
    }
    from = probe + 1;
  }
  while (from < to) {
    const Row middle = from + (to - from) / 2;
    if (holds(middle)) {
      from = middle + 1;
    } else {
      to = middle;
    }
  }
  return from;
}

// Combinatorial folds are made of the same few runs, so each is worked out once.
template <typename Value>
class RunMemo {
 public:
  template <typename Compute>
  Value get(Run run, Compute compute) {
    if (run.width() < kWorthKeeping) return compute(run);
    const auto found = known_.find(run);
    if (found != known_.end()) return found->second;
    if (known_.size() >= kMostKept) return compute(run);
    return known_.emplace(run, compute(run)).first->second;
  }

 private:
  static constexpr Row kWorthKeeping = 16;
  static constexpr std::size_t kMostKept = 1 << 14;

  struct Hash {
    std::size_t operator()(const Run& run) const noexcept {
      return (static_cast<std::size_t>(run.begin) * 1000003) ^ static_cast<std::size_t>(run.end);
    }
  };

  std::unordered_map<Run, Value, Hash> known_;
};

}  // namespace purgefold

#endif
