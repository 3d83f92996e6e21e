#ifndef PURGEFOLD_BACKTEST_PORTFOLIO_H
#define PURGEFOLD_BACKTEST_PORTFOLIO_H

#include <RcppArmadillo.h>

namespace purgefold {

// Rows, bars and periods count from 0. A path's rows are in order of series, and then of time.
using Codes = arma::Col<int>;

// For each period, the mean over its series of each one's compounded, or added, return. Rows that
// share a series and a bar count as their mean. `periods` has the period of each bar.
arma::vec equal_weight_returns(const Codes& series, const Codes& bars, const Codes& periods,
                               const arma::vec& returns, bool compound);

// The sum of the rows' `values` in each period.
arma::vec period_sums(const Codes& bars, const Codes& periods, const arma::vec& values);

// Each row's absolute change of weight since its series' last row, or from 0.
arma::vec weight_changes(const Codes& series, const arma::vec& weights);

// Signs that series keep different hours.
struct Clashes {
  // Steps of a series' usual length that pass over a bar. A holiday makes a longer step.
  int skips = 0;
  // Neighbouring bars with no series in common, other than where series begin or end.
  int handovers = 0;
};

// `times` has the time of each bar.
Clashes count_clashes(const Codes& series, const Codes& bars, const arma::vec& times);

struct Growth {
  double total = 0;
  double max_drawdown = 0;
};

// Wealth after each return, less the starting wealth. Compounded wealth that reaches 0 stays there.
arma::vec cumulative_returns(const arma::vec& returns, bool compound);

Growth growth(const arma::vec& returns, bool compound);

}  // namespace purgefold

#endif
