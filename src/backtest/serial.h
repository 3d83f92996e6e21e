#ifndef PURGEFOLD_BACKTEST_SERIAL_H
#define PURGEFOLD_BACKTEST_SERIAL_H

#include <RcppArmadillo.h>

namespace purgefold {

// For how many steps some series remember: about 1 for noise, and about h for sums over h steps.
// It is the longest memory of any one, or of all together, which shows a weak one that they share.
// Correlation must reach a threshold in standard errors, except that of all at the first lag.
class Memory {
 public:
  Memory(arma::uword length, double threshold_for_one, double threshold_for_all);

  // A series with mean zero. All should be of one scale.
  void add(arma::vec series);
  double steps() const;

 private:
  // Of the sums over `step` steps of all series: their squares, and each one's product with the
  // next.
  struct Scale {
    arma::uword step;
    double squares;
    std::vector<double> products;
  };

  double threshold_for_one_;
  double threshold_for_all_;
  double longest_of_one_ = 1;
  std::vector<Scale> scales_;
};

// The variance of a series' sum over its length, and that estimate's degrees of freedom.
struct LongRun {
  double variance = 0;
  double freedom = 0;
};

// By equal-weighted cosines (Lazarus, Lewis, Stock and Watson 2018), for a series with mean zero.
LongRun long_run(const arma::vec& series);

}  // namespace purgefold

#endif
