#include "schemes.h"

#include "combinations.h"

namespace purgefold {
namespace {

// All combinations of `chosen` out of `count`, end to end.
std::vector<Row> combinations(Row count, Row chosen) {
  std::vector<Row> all;
  Combination combination(count, chosen);
  do {
    all.insert(all.end(), combination.members().begin(), combination.members().end());
  } while (combination.advance());
  return all;
}

void pack_rows(const Rows& rows, std::vector<Row>& packed) {
  packed.push_back(static_cast<Row>(rows.runs.size()));
  for (const Run& run : rows.runs) packed.insert(packed.end(), {run.begin, run.end});
  packed.push_back(static_cast<Row>(rows.repeats.size()));
  packed.insert(packed.end(), rows.repeats.begin(), rows.repeats.end());
}

Rows unpack_rows(const Row*& next, const Row* end, Row size) {
  const auto take = [&](Row least) {
    require(next != end && *next >= least && *next <= size, "a fold's rows are out of order");
    return *next++;
  };
  const auto take_count = [&] {
    require(next != end && *next >= 0, "a fold's rows are missing");
    return *next++;
  };
  Rows rows;
  for (Row left = take_count(); left > 0; --left) {
    const Row begin = take(rows.runs.empty() ? 0 : rows.runs.back().end);
    append(rows.runs, {begin, take(begin)});
  }
  for (Row left = take_count(); left > 0; --left) {
    rows.repeats.push_back(take(rows.repeats.empty() ? 0 : rows.repeats.back()));
    require(find_run(rows.runs, rows.repeats.back()) != nullptr, "a repeated row is missing");
  }
  return rows;
}

}  // namespace

std::vector<Row> pack_draft(const Draft& draft) {
  std::vector<Row> packed;
  pack_rows(draft.candidates, packed);
  pack_rows(draft.test, packed);
  return packed;
}

Draft unpack_draft(View<Row> packed, Row size) {
  const Row* next = packed.begin();
  Draft draft;
  draft.candidates = unpack_rows(next, packed.end(), size);
  draft.test = unpack_rows(next, packed.end(), size);
  return draft;
}

RunSet table_entry(const RunTable<View<Row>>& table, Row entry, Row size) {
  require(entry >= 0 && entry + std::size_t{1} < table.offsets.size(), "no such fold");
  const Row from = table.offsets[entry];
  const Row to = table.offsets[entry + 1];
  require(0 <= from && from <= to &&
              static_cast<std::size_t>(to) <= std::min(table.begins.size(), table.ends.size()),
          "a fold's blocks are missing");
  RunSet set;
  set.reserve(to - from);
  for (Row i = from; i < to; ++i) {
    const Run run{table.begins[i], table.ends[i]};
    require((set.empty() ? 0 : set.back().end) <= run.begin && run.end <= size,
            "a fold's blocks are out of order");
    append(set, run);
  }
  return set;
}

OwnedTable combination_table(View<Row> edges, Row chosen) {
  const Row blocks = static_cast<Row>(edges.size()) - 1;
  // Listing the fewer of the chosen and the others keeps "all but one" linear. The others come
  // in the reverse order.
  const bool lists_others = chosen > blocks - chosen;
  const Row listed = lists_others ? blocks - chosen : chosen;
  const std::vector<Row> all = combinations(blocks, listed);
  const std::size_t folds = all.size() / listed;
  OwnedTable table{{0}, {}, {}};
  RunSet set;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    const Row* block = &all[(lists_others ? folds - 1 - fold : fold) * listed];
    set.clear();
    for (Row i = 0; i < listed; ++i) append(set, {edges[block[i]], edges[block[i] + 1]});
    if (lists_others) set = complement(set, edges[blocks]);
    for (const Run& run : set) {
      table.begins.push_back(run.begin);
      table.ends.push_back(run.end);
    }
    table.offsets.push_back(static_cast<Row>(table.begins.size()));
  }
  return table;
}

OwnedTable class_table(View<Row> classes, Row count) {
  const auto size = static_cast<Row>(classes.size());
  const auto opens = [&](Row row) { return row == 0 || classes[row] != classes[row - 1]; };
  OwnedTable table{std::vector<Row>(count + std::size_t{1}), {}, {}};
  for (Row row = 0; row < size; ++row) table.offsets[classes[row]] += static_cast<Row>(opens(row));
  std::partial_sum(table.offsets.begin(), table.offsets.end(), table.offsets.begin());
  table.begins.resize(table.offsets.back());
  table.ends.resize(table.offsets.back());
  std::vector<Row> next = table.offsets;
  Row slot = 0;
  for (Row row = 0; row < size; ++row) {
    if (opens(row)) {
      slot = next[classes[row] - 1]++;
      table.begins[slot] = row;
    }
    table.ends[slot] = row + 1;
  }
  return table;
}

Draft block_draft(RunSet test, Row size) {
  RunSet rest = complement(test, size);
  return {{std::move(rest), {}}, {std::move(test), {}}};
}

Draft cell_draft(const RunSet& groups, Run block, Row size) {
  return {{subtract(complement(groups, size), {block}), {}}, {intersect(groups, {block}), {}}};
}

Draft window_draft(Run test, Row window_begin) {
  Draft draft;
  append(draft.candidates.runs, {0, test.begin});
  append(draft.test.runs, test);
  draft.window_begin = window_begin;
  return draft;
}

Row refill_begin(const Timeline& timeline, Tally& tally, const RunSet& survivors, Row bars) {
  if (survivors.empty()) return 0;
  const Row end = survivors.back().end;
  // A window that is k bars short must grow by at least k, so it never overshoots.
  Row begin = end;
  for (Row missing = bars; missing > 0 && begin > 0;) {
    const Row last = tally.of(intersect(survivors, {{0, begin}})).last;
    begin = timeline.bars().shifted(last, 1LL - missing);
    missing = bars - tally.of(intersect(survivors, {{begin, end}})).bars;
  }
  return begin;
}

std::vector<double> occupied_steps(const Timeline& timeline, Time origin, Time step, Time length,
                                   double first, std::size_t most) {
  const Clock& clock = timeline.clock();
  const double width = clock.lengths_between(0, length, step);
  const auto place = [&](Row row) {
    return clock.lengths_between(origin, clock.after(timeline.start(row)), step);
  };
  std::vector<double> steps;
  double next = HUGE_VAL;
  Row row = timeline.size() - 1;
  while (row >= 0 && next >= first && steps.size() < most) {
    // A window too many does no harm, so rounding errs on that side.
    const double here = place(row);
    const double slack = 8 * std::numeric_limits<double>::epsilon() * std::abs(here);
    next = std::min(next, std::floor(here + slack));
    for (; next >= first && next >= here - width - slack && steps.size() < most; --next) {
      steps.push_back(next);
    }
    row -=
        std::max(1, gallop(0, row + 1, [&](Row back) { return place(row - back) > next + width; }));
  }
  return steps;
}

}  // namespace purgefold
