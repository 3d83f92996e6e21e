#ifndef PURGEFOLD_BACKTEST_OVERFITTING_H
#define PURGEFOLD_BACKTEST_OVERFITTING_H

#include <functional>
#include <vector>

#include "sharpe_scorer.h"

namespace purgefold {

// A block's own segments, and those that may not be in sample while it is out of sample.
struct Block {
  SegmentSet segments{};
  SegmentSet excluded{};
};

// How the trial that is best in sample does out of sample.
struct Selection {
  arma::uword best = 0;
  double in_sample = 0;
  double out_of_sample = 0;
  double rank = 0;  // 1 is the worst; ties share their mean rank
};

// Gives each trial's score on a set of segments. The result need last only until its next call.
using Scorer = std::function<const arma::vec&(const SegmentSet&)>;

// For each way to take half of the blocks as in-sample, calls `found(split, selection)`. Splits
// count from 0 in lexicographic order, and come in pairs from both ends. Scores within `zero` of 0
// are rounding error.
void cross_validate(const std::vector<Block>& blocks, std::size_t splits, double zero,
                    const std::function<Scorer()>& new_scorer,
                    const std::function<void(std::size_t, const Selection&)>& found);

}  // namespace purgefold

#endif
