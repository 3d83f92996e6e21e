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

// The mean correlation between different columns, none of them constant.
double mean_correlation(const arma::mat& returns);

}  // namespace purgefold

#endif
