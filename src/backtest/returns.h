#ifndef PURGEFOLD_BACKTEST_RETURNS_H
#define PURGEFOLD_BACKTEST_RETURNS_H

#include <RcppArmadillo.h>

#include "serial.h"

namespace purgefold {

// Of one series of returns. One that is constant, within rounding error, has no Sharpe ratio,
// skewness or kurtosis: NaN.
struct Moments {
  double mean = 0;
  double spread = 0;  // the standard deviation, with the count as divisor
  double sharpe = 0;
  double skewness = 0;
  double kurtosis = 0;  // raw: 3 for a normal
};

Moments moments(const arma::vec& returns);

// The variance of the estimated Sharpe ratio times the count, allowing for serial correlation.
LongRun sharpe_long_run(const arma::vec& returns);

// At the first lag. NaN for a constant series.
double autocorrelation(const arma::vec& returns);

// The mean correlation between different columns, none of them constant.
double mean_correlation(const arma::mat& returns);

struct Growth {
  double total = 0;
  double max_drawdown = 0;
};

// Wealth after each return, less the starting wealth. Compounded wealth that reaches 0 stays there.
arma::vec cumulative_returns(const arma::vec& returns, bool compound);

Growth growth(const arma::vec& returns, bool compound);

}  // namespace purgefold

#endif
