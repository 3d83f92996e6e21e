#ifndef PURGEFOLD_BACKTEST_SERIAL_H
#define PURGEFOLD_BACKTEST_SERIAL_H

#include <RcppArmadillo.h>

#include <vector>

namespace purgefold {

// How the values of one series depend on earlier ones.
struct Dependence {
  double steps = 1;     // its memory: about 1 for noise, and about h for sums over h steps
  double lasting = 0;   // the correlation of neighbouring sums, if longer sums do not lose it
  double period = 0;    // the length of a season whose pattern drifts, or 0
  double seasonal = 0;  // the correlation of values that are one such period apart
};

// Long memory and drifting seasons outlast any block. This is how many times too small they make a
// variance that is estimated from `blocks` equal blocks of a series of `length` values.
double shortfall(const Dependence& dependence, double length, double blocks);

// For how many steps some series remember. It is the longest memory of any one, or of all together,
// which shows a weak one that they share. A correlation counts once it reaches a threshold in
// standard errors, except that of all series at the first lag, which always counts.
class Memory {
 public:
  // Correlation within `overlap` steps is expected, and is no sign of long memory.
  Memory(arma::uword length, double overlap, double threshold_for_one, double threshold_for_all);

  // A series with mean zero. All should be of one scale.
  Dependence add(arma::vec series);
  double steps() const;

 private:
  // The series are summed over `step` steps at a time. Over all series, `squares` adds up those
  // sums' squares, and `products` each sum times the next one.
  struct Scale {
    arma::uword step;
    double squares;
    std::vector<double> products;
  };

  double overlap_;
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
