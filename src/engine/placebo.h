#ifndef PURGEFOLD_ENGINE_PLACEBO_H
#define PURGEFOLD_ENGINE_PLACEBO_H

#include <cstdint>

#include "types.h"

// Shuffles the bars of a panel, and rebuilds its prices. Rows, bars and series count from 1 here,
// as the caller gives them, so that 0 can stand for none.
namespace purgefold {

// The rows that a shuffle may move, listed bar by bar. A series has at most one row in a bar.
struct MovingRows {
  View<Row> rows;
  View<Row> series;       // the series of each of `rows`
  View<Row> bar_edges;    // the number of `rows` before each bar, and then all of them
  View<Row> bars;         // the bars to shuffle, group after group
  View<Row> group_sizes;  // a bar changes places only with those of its own group
  Row series_count;
};

// Draws one random order of the bars, which sends each bar to another. Writes, for each of `size`
// rows, the row of the same series from which it takes its values. Where a series lacks the bar
// that it is sent to, it follows the order on until it reaches one that it has. A row that is not
// among the moving ones gets its own number.
void draw_sources(const MovingRows& moving, std::uint64_t seed, Row size, Row* sources);

// How the rows of each series follow each other.
struct SeriesLinks {
  View<Row> previous;  // for each row, the row before it in its series, or 0
  View<Row> order;     // the rows in time order; empty if each already comes after its previous one
};

// Writes each row's price: its source's ratio, times `base` at the previous row. A series' first
// row has no previous one, and holds its price in place of a ratio. `base` may be `prices` itself.
void rebuild_prices(const SeriesLinks& links, View<Row> sources, View<double> ratios,
                    const double* base, double* prices);

}  // namespace purgefold

#endif
