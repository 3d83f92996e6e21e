#include "runs.h"

namespace purgefold {

RunSet intersect(const RunSet& a, const RunSet& b) {
  RunSet common;
  if (a.empty() || b.empty()) return common;
  common.reserve(a.size() + b.size());
  for (auto left = a.begin(), right = b.begin(); left != a.end() && right != b.end();) {
    append(common, {std::max(left->begin, right->begin), std::min(left->end, right->end),
                    std::min(left->deadline, right->deadline)});
    ++(left->end < right->end ? left : right);
  }
  return common;
}

RunSet complement(const RunSet& plain, Row size) {
  RunSet rest;
  rest.reserve(plain.size() + 1);
  Row from = 0;
  for (const Run& run : plain) {
    append(rest, {from, run.begin});
    from = run.end;
  }
  append(rest, {from, size});
  return rest;
}

RunSet subtract(const RunSet& set, const RunSet& plain) {
  return intersect(set, complement(plain, std::numeric_limits<Row>::max()));
}

const Run* find_run(const RunSet& set, Row row) {
  const auto run = std::partition_point(set.begin(), set.end(),
                                        [row](const Run& each) { return each.end <= row; });
  return run != set.end() && run->begin <= row ? &*run : nullptr;
}

}  // namespace purgefold
