#ifndef PURGEFOLD_BACKTEST_COMPARISON_H
#define PURGEFOLD_BACKTEST_COMPARISON_H

#include <RcppArmadillo.h>

namespace purgefold {

// Both tests take `gains`, with a row for each block and a column for each model; higher is better.
// Between two equally good models, each block's difference is as likely to have the other sign, so
// a draw flips the signs of whole blocks. The statistic, called a lead, is the differences' sum
// over the root of their sum of squares. It orders draws as the t statistic does, and a flip does
// not change the squares, so each draw is studentised anew at no cost.
//
// Flips assume that the differences are symmetric and the blocks independent. Where they are not,
// the observed lead is marked down before it meets the draws: for skewness, and by `shortfalls`,
// which says for each model how many times too small the variance between its blocks is.

// The sums of the gains under each row of `signs`: a row for each draw, a column for each model.
// `signs` has an even number of rows.
arma::mat flipped_sums(const arma::mat& gains, const arma::mat& signs);

// Hypotheses in the order of their rejection, and how many draws were as extreme as each.
class StepDown {
 public:
  // For each model, the p-value of its step or of an earlier one, whichever is larger.
  arma::vec p_values() const;
  // For each model, the observed lead at its step.
  arma::vec leads() const;

 protected:
  explicit StepDown(arma::uword models);
  void count(arma::uword step, const arma::vec& extremes);

  arma::uvec order_;
  arma::vec observed_;
  arma::vec exceeded_;
  double draws_ = 0;
};

// Hansen, Lunde and Nason's model confidence set with the range statistic, among the first
// `models`.
class BestSet : public StepDown {
 public:
  BestSet(const arma::mat& gains, const arma::vec& shortfalls, arma::uword models);
  void add_draws(const arma::mat& sums, arma::uword draws);

 private:
  void eliminate();

  arma::mat scales_;  // for each pair, what turns a sum of differences into a lead; 0 for a tie
};

// Romano and Wolf's step-down: is each model better than the column `benchmark`?
class AgainstBenchmark : public StepDown {
 public:
  AgainstBenchmark(const arma::mat& gains, const arma::vec& shortfalls, arma::uword models,
                   arma::uword benchmark);
  void add_draws(const arma::mat& sums, arma::uword draws);

 private:
  arma::uword benchmark_;
  arma::vec scales_;
};

}  // namespace purgefold

#endif
