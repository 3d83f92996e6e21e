#ifndef PURGEFOLD_BACKTEST_SERIAL_H
#define PURGEFOLD_BACKTEST_SERIAL_H

#include <RcppArmadillo.h>

namespace purgefold {

// For how many steps a series with mean zero remembers: about 1 for noise, and about h for sums
// over h steps. Beyond the first lag, only correlation of `threshold` standard errors counts.
double memory(arma::vec series, double threshold);

// The variance of a series' sum over its length, and that estimate's degrees of freedom.
struct LongRun {
  double variance = 0;
  double freedom = 0;
};

// By equal-weighted cosines (Lazarus, Lewis, Stock and Watson 2018), for a series with mean zero.
LongRun long_run(const arma::vec& series);

}  // namespace purgefold

#endif
