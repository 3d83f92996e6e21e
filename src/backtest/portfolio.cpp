#include "portfolio.h"

#include <algorithm>
#include <utility>

namespace purgefold {

namespace {

void note_skip(Backtest& backtest, Row bar, Row series) {
  if (backtest.skipped_bar != kNoBar) return;
  backtest.skipped_bar = bar;
  backtest.skipped_series = series;
}

// The latest price of each series, at which the ledger values it.
class Quotes {
 public:
  explicit Quotes(const Market& market) : market_(market), latest_(market.panel.by_series(1.0)) {}

  double operator[](Row series) const { return latest_[series]; }

  void move_to(Row bar, Ledger& ledger) {
    market_.panel.each_in(bar, [&](Row row, Row series) {
      const double price = market_.prices[row];
      if (ledger.value(series) != 0) ledger.revalue(series, price / latest_[series] - 1);
      latest_[series] = price;
    });
  }

 private:
  const Market& market_;
  std::vector<double> latest_;
};

// The positions that rows have opened. Their trades in one series are netted on each bar.
class Positions {
 public:
  Positions(const Strategy& strategy, Ledger& ledger, const Quotes& quotes)
      : path_(strategy.path),
        ledger_(ledger),
        quotes_(quotes),
        positions_(path_.series.size()),
        first_due_(path_.edges.size(), kNone),
        n_open_(path_.by_series(0)),
        orders_(path_.by_series(0.0)) {}

  void open(Row row, double amount, Row exit) {
    const Row series = path_.series[row];
    positions_[row] = {amount / quotes_[series], ledger_.exponent(), first_due_[exit]};
    first_due_[exit] = row;
    order(series, amount, 1);
  }

  // Closes the positions that are due on `bar`, and trades.
  void trade(Row bar) {
    for (Row row = first_due_[bar]; row != kNone; row = positions_[row].next_due) {
      const Position& position = positions_[row];
      const Row series = path_.series[row];
      const int shift = ledger_.exponent() - position.exponent;
      const double amount = position.shares * quotes_[series];
      order(series, shift == 0 ? -amount : -std::ldexp(amount, shift), -1);
    }
    for (const Row series : ordered_) {
      // With the last position goes what rounding left of the others.
      const bool is_held = n_open_[series] > 0 && ledger_.capital() > 0;
      ledger_.trade_to(series, is_held ? ledger_.value(series) + orders_[series] : 0);
      orders_[series] = 0;
    }
    ordered_.clear();
  }

 private:
  static constexpr Row kNone = -1;

  struct Position {
    double shares = 0;
    int exponent = 0;
    Row next_due = kNone;  // another row that is due on the same bar
  };

  void order(Row series, double amount, Row opened) {
    if (orders_[series] == 0) ordered_.push_back(series);
    orders_[series] += amount;
    n_open_[series] += opened;
  }

  const Panel& path_;
  Ledger& ledger_;
  const Quotes& quotes_;
  std::vector<Position> positions_;  // by row
  std::vector<Row> first_due_;       // by bar
  std::vector<Row> n_open_;          // by series, as are the orders
  std::vector<double> orders_;
  std::vector<Row> ordered_;
};

// Finds the first held series that has no row where one is expected: it misses a whole round, or
// another series has two rows of one round between two of its own.
void find_skip(const Strategy& strategy, View<Row> rounds, Backtest& backtest) {
  const Panel& path = strategy.path;
  std::vector<Row> latest = path.by_series(kNoBar);
  std::vector<double> weights = path.by_series(0.0);
  Row lapped = kNoBar;
  for (Row bar = 0; bar < path.n_bars() && backtest.skipped_bar == kNoBar; ++bar) {
    path.each_in(bar, [&](Row row, Row series) {
      const Row from = latest[series];
      if (weights[series] != 0 && (rounds[bar] > rounds[from] + 1 || lapped > from)) {
        note_skip(backtest, from + 1, series);
      }
      if (from != kNoBar && rounds[from] == rounds[bar]) lapped = std::max(lapped, from);
      latest[series] = bar;
      weights[series] = strategy.weights[row];
    });
  }
}

// Trades to a weight, and gives the return that the position is to be credited with. To hold
// nothing earns nothing, even where the return is not known.
double take_position(Ledger& ledger, Row series, double weight, double change) {
  const bool is_known = std::isfinite(weight) && std::isfinite(change);
  if (!is_known && weight != 0) ledger.mark_unknown();
  if (std::isfinite(weight)) ledger.trade_to(series, weight * ledger.capital());
  return is_known ? change : 0;
}

}  // namespace

Backtest rebalance(const Strategy& strategy, const Market& market) {
  const Panel& path = strategy.path;
  Backtest backtest;
  Ledger ledger(path.n_series, strategy.compounds);
  Quotes quotes(market);
  // A target waits for its series' next price. Only one of 0 ever has to. NaN is none.
  std::vector<double> targets = path.by_series<double>(NAN);
  quotes.move_to(strategy.first_bar, ledger);
  for (Row bar = strategy.first_bar; bar < strategy.end_bar(); ++bar) {
    const bool is_stated = path.edges[bar] < path.edges[bar + 1];
    path.each_in(bar, [&](Row row, Row series) {
      targets[series] = strategy.weights[row];
      ledger.set_cost(series, strategy.cost(row));
    });
    market.panel.each_in(bar, [&](Row /*row*/, Row series) {
      const double target = std::exchange(targets[series], NAN);
      const bool is_last = market.last_bars[series] == bar;
      if (!std::isnan(target) && !is_last) {
        ledger.trade_to(series, target * ledger.capital());
      } else if (ledger.value(series) == 0) {
        return;
      } else if (is_stated || is_last) {
        ledger.trade_to(series, 0);
      } else {
        note_skip(backtest, bar, series);
      }
    });
    ledger.note_exposure();
    quotes.move_to(bar + 1, ledger);
    ledger.settle(strategy.period(bar));
  }
  backtest.statement = ledger.finish();
  return backtest;
}

Backtest hold_positions(const Strategy& strategy, const Market& market, View<Row> exits) {
  Ledger ledger(strategy.path.n_series, strategy.compounds);
  Quotes quotes(market);
  Positions positions(strategy, ledger, quotes);
  quotes.move_to(strategy.first_bar, ledger);
  for (Row bar = strategy.first_bar; bar < strategy.end_bar(); ++bar) {
    strategy.path.each_in(bar, [&](Row row, Row series) {
      ledger.set_cost(series, strategy.cost(row));
      const double amount = strategy.weights[row] * ledger.capital();
      if (amount != 0 && exits[row] > bar) positions.open(row, amount, exits[row]);
    });
    positions.trade(bar);
    ledger.note_exposure();
    quotes.move_to(bar + 1, ledger);
    // No period follows the last, so it pays for the final sales too.
    if (bar + 1 == strategy.end_bar()) positions.trade(bar + 1);
    ledger.settle(strategy.period(bar));
  }
  return {ledger.finish()};
}

// A row's return is credited at its series' next row or at the end of its round, whichever comes
// first. Any sooner, and a market that closes later in the day would trade on gains not yet made.
Backtest follow_returns(const Strategy& strategy, View<double> returns, View<Row> rounds) {
  const Panel& path = strategy.path;
  const std::vector<Row> last = last_bars(path);
  Ledger ledger(path.n_series, strategy.compounds);
  std::vector<double> owed = path.by_series(0.0);
  const auto credit = [&](Row /*row*/, Row series) {
    ledger.revalue(series, std::exchange(owed[series], 0));
  };
  std::vector<Row> ended;
  for (Row bar = 0, round_start = 0; bar < path.n_bars(); ++bar) {
    if (bar == round_start) {
      for (const Row series : ended) ledger.trade_to(series, 0);
      ended.clear();
    }
    path.each_in(bar, [&](Row row, Row series) {
      ledger.set_cost(series, strategy.cost(row));
      owed[series] = take_position(ledger, series, strategy.weights[row], returns[row]);
      if (last[series] == bar) ended.push_back(series);
    });
    ledger.note_exposure();
    if (bar + 1 == path.n_bars() || rounds[bar + 1] != rounds[bar]) {
      for (; round_start <= bar; ++round_start) path.each_in(round_start, credit);
    } else {
      path.each_in(bar + 1, credit);
    }
    ledger.settle(strategy.period(bar));
  }
  Backtest backtest{ledger.finish()};
  find_skip(strategy, rounds, backtest);
  return backtest;
}

}  // namespace purgefold
