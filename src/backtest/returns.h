#ifndef PURGEFOLD_BACKTEST_RETURNS_H
#define PURGEFOLD_BACKTEST_RETURNS_H

#include <RcppArmadillo.h>

namespace purgefold {

// Of one series of returns. A constant series has no Sharpe ratio, skewness or kurtosis: NaN.
struct Moments {
  double mean = 0;
  double sharpe = 0;
  double skewness = 0;
  double kurtosis = 0;  // raw: 3 for a normal
};

Moments moments(const arma::vec& returns);

struct Growth {
  double total = 0;
  double max_drawdown = 0;
};

// Wealth after each return, less the starting wealth. Compounded wealth that reaches 0 stays there.
arma::vec cumulative_returns(const arma::vec& returns, bool compound);

Growth growth(const arma::vec& returns, bool compound);

// The mean correlation between different columns, none of them constant.
double mean_correlation(const arma::mat& returns);

// For the labels of one training set, each covering the bars from `own` to `reach`: the mean over
// a label's bars of one over the number of labels there.
arma::vec average_uniqueness(const arma::Col<int>& own, const arma::Col<int>& reach);

}  // namespace purgefold

#endif
