#ifndef PURGEFOLD_BACKTEST_PORTFOLIO_H
#define PURGEFOLD_BACKTEST_PORTFOLIO_H

#include "ledger.h"
#include "panel.h"

// The three ways in which a path's rows become trades on a ledger.
namespace purgefold {

struct Market {
  Panel panel;
  View<double> prices;
  View<Row> last_bars;  // by series
};

// One path's rows and what they ask for. Beside a market, they number bars and series as it does.
struct Strategy {
  Panel path;
  View<double> weights;
  View<double> costs;  // for each row, or one for all
  bool compounds = true;

  // The ledger runs over one bar for each of the `periods`, from `first_bar` on. A bar's return
  // lasts until the next bar.
  Row first_bar = 0;
  View<Row> periods;

  Row end_bar() const { return first_bar + static_cast<Row>(periods.size()); }
  Row period(Row bar) const { return periods[bar - first_bar]; }
  double cost(Row row) const { return costs[costs.size() == 1 ? 0 : row]; }
};

struct Backtest {
  Statement statement;
  // The first bar that the path passed over, and a series that was held over it.
  Row skipped_bar = kNoBar;
  Row skipped_series = 0;
};

// Each bar of the path states the whole portfolio, which drifts until the next.
Backtest rebalance(const Strategy& strategy, const Market& market);

// Each row is a position of its own, which is closed on the bar that `exits` gives it.
Backtest hold_positions(const Strategy& strategy, const Market& market, View<Row> exits);

// There are no prices, and each row earns its `returns`. A round is the stretch of bars in which
// every series is expected to have a row, and `rounds` numbers each bar's from 1: they are the bars
// themselves, unless the series keep different hours.
Backtest follow_returns(const Strategy& strategy, View<double> returns, View<Row> rounds);

}  // namespace purgefold

#endif
