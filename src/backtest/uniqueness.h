#ifndef PURGEFOLD_BACKTEST_UNIQUENESS_H
#define PURGEFOLD_BACKTEST_UNIQUENESS_H

#include <RcppArmadillo.h>

namespace purgefold {

// Label i lasts from `points[from[i]]` to `points[to[i]]`, over which the points ascend. This gives
// the mean over that time of one over the number of labels there. An instant shares its point with
// the labels that cover it, and takes nothing from them.
arma::vec average_uniqueness(const arma::Col<int>& from, const arma::Col<int>& to,
                             const arma::vec& points);

}  // namespace purgefold

#endif
