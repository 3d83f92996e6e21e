#ifndef PURGEFOLD_BACKTEST_UNIQUENESS_H
#define PURGEFOLD_BACKTEST_UNIQUENESS_H

#include <RcppArmadillo.h>

namespace purgefold {

// For the labels of one training set, each covering the bars from `own` to `reach`: the mean over
// a label's bars of one over the number of labels there.
arma::vec average_uniqueness(const arma::Col<int>& own, const arma::Col<int>& reach);

}  // namespace purgefold

#endif
