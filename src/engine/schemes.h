#ifndef PURGEFOLD_ENGINE_SCHEMES_H
#define PURGEFOLD_ENGINE_SCHEMES_H

#include "pipeline.h"
#include "tally.h"

namespace purgefold {

// Plain run sets, end to end: set i is runs offsets[i] to offsets[i + 1].
template <typename Storage>
struct RunTable {
  Storage offsets;
  Storage begins;
  Storage ends;
};

using OwnedTable = RunTable<std::vector<Row>>;

RunSet table_entry(const RunTable<View<Row>>& table, Row entry, Row size);

// Every way to choose `chosen` of the blocks between `edges`, in lexicographic order.
OwnedTable combination_table(View<Row> edges, Row chosen);

// The rows of each of `count` classes, given each row's class from 1.
OwnedTable class_table(View<Row> classes, Row count);

// Tests `test` and offers all other rows.
Draft block_draft(RunSet test, Row size);

// Tests the groups' rows in `block`, and offers the other groups outside it.
Draft cell_draft(const RunSet& groups, Run block, Row size);

// Tests `test` and offers all earlier rows.
Draft window_draft(Run test, Row window_begin);

// A draft with plain runs as integers: for its candidates and then its test rows, the number of
// runs, each run's begin and end, the number of repeats and the repeats.
std::vector<Row> pack_draft(const Draft& draft);
Draft unpack_draft(View<Row> packed, Row size);

// Where a training window must begin to hold the last `bars` bars that have one of `survivors`.
Row refill_begin(const Timeline& timeline, Tally& tally, const RunSet& survivors, Row bars);

// Windows of `length` open at origin + i * step, for any whole i from `first`. These are the last
// `most` of the i whose windows may hold a row, descending; empty stretches cost nothing.
std::vector<double> occupied_steps(const Timeline& timeline, Time origin, Time step, Time length,
                                   double first, std::size_t most);

}  // namespace purgefold

#endif
