#include "tally.h"

namespace purgefold {
namespace {

// A run's digest is the difference of its ends' marks, so the digests of touching runs add up.
std::uint64_t mark(Row row) {
  const std::uint64_t spread = static_cast<std::uint64_t>(row) * 0x9E3779B97F4A7C15ULL;
  return (spread ^ (spread >> 29U)) * spread;
}

bool needs_search(const Timeline& timeline, Run run) {
  return !run.is_plain() && timeline.limits_can_fall();
}

// Where limits never fall, the rows that miss the deadline are the last ones.
Run trim(const Timeline& timeline, Run run) {
  if (run.is_plain()) return run;
  const Row late =
      gallop(0, run.width(), [&](Row i) { return timeline.limit(run.end - 1 - i) > run.deadline; });
  return {run.begin, run.end - late};
}

void resolve_node(const Timeline& timeline, Node node, Run run, RunSet& plain) {
  const Run part = node.clip(run);
  if (part.width() <= 0) return;
  if (timeline.limit_bound(node) <= run.deadline) {
    append(plain, {part.begin, part.end});
  } else if (node.is_leaf()) {
    for (Row row = part.begin; row < part.end; ++row) {
      if (timeline.limit(row) <= run.deadline) append(plain, {row, row + 1});
    }
  } else {
    resolve_node(timeline, node.left(), run, plain);
    resolve_node(timeline, node.right(), run, plain);
  }
}

}  // namespace

RunSet resolve(const Timeline& timeline, const RunSet& set) {
  RunSet plain;
  plain.reserve(set.size());
  for (const Run& run : set) {
    if (needs_search(timeline, run)) {
      resolve_node(timeline, Node::root(timeline.size()), run, plain);
    } else {
      append(plain, trim(timeline, run));
    }
  }
  return plain;
}

Summary Tally::of(const RunSet& set) {
  Summary sum;
  for (const Run& run : set) add(sum, runs_.get(run, [this](Run each) { return of_run(each); }));
  return sum;
}

Summary Tally::of(const Rows& rows) {
  Summary sum = of(rows.runs);
  sum.size += static_cast<Row>(rows.repeats.size());
  for (const Row row : rows.repeats) sum.digest += mark(row + 1) - mark(row);
  return sum;
}

Row Tally::count(const Rows& rows) {
  auto size = static_cast<Row>(rows.repeats.size());
  for (const Run& run : rows.runs) {
    size += run.is_plain() ? run.width()
                           : runs_.get(run, [this](Run each) { return of_run(each); }).size;
  }
  return size;
}

Summary Tally::of_run(Run run) {
  if (needs_search(timeline_, run)) {
    const bool is_short = run.width() <= kChunkRows;
    return (is_short ? of_leaf(run) : of_node(Node::root(timeline_.size()), run)).summary;
  }
  const Run plain = trim(timeline_, run);
  return plain.width() == 0 ? Summary{} : whole(plain, timeline_.latest_end(plain));
}

Summary Tally::whole(Run run, Time latest_end) const {
  const Row last = run.end - 1;
  const Row bars = timeline_.bars().of(last) - timeline_.bars().of(run.begin) + 1;
  return {run.width(), 1, bars, run.begin, last, latest_end, mark(run.end) - mark(run.begin)};
}

void Tally::add(Summary& sum, const Summary& next) const {
  if (next.size == 0) return;
  if (sum.size == 0) {
    sum = next;
    return;
  }
  const bool touches = sum.last + 1 == next.first;
  const bool shares_bar = timeline_.bars().of(sum.last) == timeline_.bars().of(next.first);
  sum.size += next.size;
  sum.blocks += next.blocks - static_cast<Row>(touches);
  sum.bars += next.bars - static_cast<Row>(shares_bar);
  sum.last = next.last;
  sum.latest_end = std::max(sum.latest_end, next.latest_end);
  sum.digest += next.digest;
}

Tally::Stretch Tally::of_leaf(Run part) const {
  Stretch stretch;
  Row from = part.begin;
  const auto close_run = [&](Row end) {
    if (from < end) add(stretch.summary, whole({from, end}, timeline_.latest_end({from, end})));
  };
  for (Row row = part.begin; row < part.end; ++row) {
    const Time limit = timeline_.limit(row);
    if (limit <= part.deadline) {
      stretch.latest_kept = std::max(stretch.latest_kept, limit);
    } else {
      stretch.earliest_dropped = std::min(stretch.earliest_dropped, limit);
      close_run(row);
      from = row + 1;
    }
  }
  close_run(part.end);
  return stretch;
}

Tally::Stretch Tally::of_node(Node node, Run run) {
  const Run part = node.clip(run);
  if (part.width() <= 0) return {};
  const Maxima& maxima = timeline_.maxima();
  const bool is_filled = node.is_filled_by(part);
  const Time limit = timeline_.limit_bound(node);
  if (limit <= run.deadline) {
    const bool is_stored = is_filled && !maxima.ends.empty();
    return {whole(part, is_stored ? maxima.ends[node.slot()] : timeline_.latest_end(part)), limit};
  }
  if (is_filled) {
    const auto known = nodes_.find(node.slot());
    if (known != nodes_.end() && known->second.latest_kept <= run.deadline &&
        run.deadline < known->second.earliest_dropped) {
      return known->second;
    }
  }
  Stretch stretch = node.is_leaf() ? of_leaf(part) : of_node(node.left(), run);
  if (!node.is_leaf()) {
    const Stretch right = of_node(node.right(), run);
    add(stretch.summary, right.summary);
    stretch.latest_kept = std::max(stretch.latest_kept, right.latest_kept);
    stretch.earliest_dropped = std::min(stretch.earliest_dropped, right.earliest_dropped);
  }
  if (is_filled) nodes_[node.slot()] = stretch;
  return stretch;
}

}  // namespace purgefold
