#ifndef PURGEFOLD_BACKTEST_PANEL_H
#define PURGEFOLD_BACKTEST_PANEL_H

#include <vector>

#include "../engine/types.h"

namespace purgefold {

// Rows of several series, in time order: a market's prices, or a path's predictions. Bar `b` has
// the rows from `edges[b]` up to `edges[b + 1]`. Rows and bars count from 0, and series from 1.
struct Panel {
  View<Row> edges;
  View<Row> series;
  Row n_series = 0;

  Row n_bars() const { return static_cast<Row>(edges.size()) - 1; }

  // Calls `visit(row, series)` for each row of a bar.
  template <typename Visit>
  void each_in(Row bar, const Visit& visit) const {
    for (Row row = edges[bar], end = edges[bar + 1]; row < end; ++row) visit(row, series[row]);
  }

  // Calls `visit(row, series, bar)` for every row.
  template <typename Visit>
  void each(const Visit& visit) const {
    for (Row bar = 0; bar < n_bars(); ++bar) {
      each_in(bar, [&](Row row, Row own) { visit(row, own, bar); });
    }
  }

  // A vector to look up by series.
  template <typename T>
  std::vector<T> by_series(T value) const {
    return std::vector<T>(n_series + std::size_t{1}, value);
  }
};

constexpr Row kNoBar = -1;

// The last bar of each series.
std::vector<Row> last_bars(const Panel& panel);

// The rows whose series has an earlier row in the same bar.
std::vector<Row> repeated_rows(const Panel& panel);

// The rows of `path` whose series has no row in that bar of `market`. Both number their bars and
// series alike, here and in `exit_bars()`.
std::vector<Row> unpriced_rows(const Panel& path, const Panel& market);

// The bar on which each row's position is closed: the first on which its series has a price from
// `due[row]` on, and then `count` prices later. It is never after the series' last price.
std::vector<Row> exit_bars(const Panel& path, const Panel& market, View<Row> due, Row count);

// Signs that series keep different hours.
struct Clashes {
  // Steps of a series' usual length that pass over a bar. A holiday makes a longer step.
  Row skips = 0;
  // Neighbouring bars with no series in common, other than where series begin or end.
  Row handovers = 0;
};

// `times` has the time of each bar.
Clashes count_clashes(const Panel& panel, View<double> times);

}  // namespace purgefold

#endif
