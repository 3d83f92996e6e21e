#ifndef PURGEFOLD_BACKTEST_AUC_H
#define PURGEFOLD_BACKTEST_AUC_H

#include <RcppArmadillo.h>

namespace purgefold {

// For each row, the weighted share of the other class that its score ranks rightly, ties counting
// half (DeLong, DeLong and Clarke-Pearson 1988). Either class's weighted mean is the AUC.
arma::vec placements(const arma::vec& scores, const arma::Col<int>& is_event,
                     const arma::vec& weights);

}  // namespace purgefold

#endif
