#ifndef PURGEFOLD_BACKTEST_LEDGER_H
#define PURGEFOLD_BACKTEST_LEDGER_H

#include <cmath>
#include <vector>

#include "../engine/types.h"

namespace purgefold {

// What a portfolio did in each period, as shares of its capital. Returns compound over a period's
// bars, turnover adds up, and the long and short exposures are means.
struct Statement {
  std::vector<double> net, gross, turnover, longs, shorts;
  // The highest sum of long and short positions on any bar.
  double peak_exposure = 0;
};

// The value of each holding, and the capital. Whatever is not invested is cash, which pays the
// costs and earns nothing. On each bar the caller trades, calls `note_exposure()`, revalues the
// holdings up to the next bar, and calls `settle()`.
class Ledger {
 public:
  // Series count from 1. Without `compounds`, every bar starts from the same capital and returns
  // are added.
  Ledger(Row n_series, bool compounds)
      : holdings_(n_series + std::size_t{1}), compounds_(compounds) {}

  // The capital before this bar's trades. It is 0 after ruin, and so is every later target.
  double capital() const { return capital_; }
  double value(Row series) const { return holdings_[series].value; }

  // Amounts are rescaled now and then. One that was noted when this had the value `e` is worth
  // `ldexp(amount, exponent() - e)` now.
  int exponent() const { return exponent_; }

  // What each unit traded in this series costs from now on.
  void set_cost(Row series, double cost) { holdings_[series].cost = cost; }

  void trade_to(Row series, double value) {
    const double amount = std::abs(value - holdings_[series].value);
    traded_ += amount;
    paid_ += amount * holdings_[series].cost;
    hold(series, value);
  }

  // `change` is the series' simple return since it was last revalued.
  void revalue(Row series, double change) {
    const double gain = holdings_[series].value * change;
    gained_ += gain;
    hold(series, holdings_[series].value + gain);
  }

  void note_exposure();

  // Makes the returns of this bar's period NaN.
  void mark_unknown() { is_known_ = false; }

  // Ends the bar. Neighbouring bars with the same `period` share a line of the statement.
  void settle(Row period);

  Statement finish() { return std::move(statement_); }

 private:
  struct Holding {
    double value = 0;
    double cost = 0;
  };

  void hold(Row series, double value) {
    invested_ += value - holdings_[series].value;
    exposed_ += std::abs(value) - std::abs(holdings_[series].value);
    holdings_[series].value = value;
  }

  void rescale();

  std::vector<Holding> holdings_;
  bool compounds_;
  double capital_ = 1;
  int exponent_ = 0;
  double invested_ = 0;  // the sum of the values
  double exposed_ = 0;   // the sum of their sizes

  // Of the bar in hand.
  double traded_ = 0;
  double paid_ = 0;
  double gained_ = 0;
  double long_ = 0;
  double short_ = 0;
  bool is_known_ = true;

  Statement statement_;
  Row period_ = 0;
  Row bars_in_period_ = 0;
};

}  // namespace purgefold

#endif
