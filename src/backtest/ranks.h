#ifndef PURGEFOLD_BACKTEST_RANKS_H
#define PURGEFOLD_BACKTEST_RANKS_H

#include <RcppArmadillo.h>

namespace purgefold {

// For each row, the weighted share of the other class that its score ranks rightly, ties counting
// half (DeLong, DeLong and Clarke-Pearson 1988). Either class's weighted mean is the AUC.
arma::vec placements(const arma::vec& scores, const arma::Col<int>& is_event,
                     const arma::vec& weights);

// Each value's rank within its group, centred, and scaled so that a group's squares sum to 1. The
// sum of products of two such vectors over a group is then Spearman's correlation. Ties share their
// mean rank, and a constant group gets zeros. Groups count from 1.
arma::vec standard_ranks(const arma::vec& values, const arma::Col<int>& groups);

}  // namespace purgefold

#endif
