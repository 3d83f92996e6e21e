#ifndef PURGEFOLD_BACKTEST_SHARPE_SCORER_H
#define PURGEFOLD_BACKTEST_SHARPE_SCORER_H

#include <RcppArmadillo.h>

#include <array>
#include <cmath>
#include <cstdint>

namespace purgefold {

// The rows are cut into segments, each of which is wholly in a sample or wholly out. There is room
// for three for each of 24 blocks, and for the few more that a purge in months can add. A set of
// segments is stored as bits, four to a "digit". The sums for all 16 values of each digit are made
// in advance, so a sample's sum takes one addition for every four segments.
constexpr std::size_t kSegmentsPerDigit = 4;
constexpr std::size_t kMostDigits = 32;
using SegmentSet = std::array<std::uint8_t, kMostDigits>;

inline bool has_segment(const SegmentSet& set, arma::uword segment) {
  return ((set[segment / kSegmentsPerDigit] >> (segment % kSegmentsPerDigit)) & 1U) != 0;
}

// Sums over segments, with a row for each trial and a column for each segment or value of a digit.
class SegmentSums {
 public:
  // Segment i is rows edges[i] to edges[i + 1] of `returns`.
  SegmentSums(const arma::mat& returns, const arma::uvec& edges);

 private:
  friend class SharpeScorer;

  void describe_segments(const arma::mat& returns, const arma::uvec& edges);
  double careful_score(arma::uword trial, const SegmentSet& set) const;

  arma::uword trials_;
  arma::uword digits_;
  arma::vec counts_;
  arma::mat means_;
  arma::mat spreads_;  // sums of squares about the segment's own mean; exactly 0 if it is constant
  arma::vec centres_;
  arma::vec floors_;  // below this a sum of squares has lost too many digits
  arma::vec digit_counts_;
  arma::mat digit_sums_;  // about the trial's centre; the squares are stacked under the sums
};

// Scores each trial on one set of segments after another. A score is the Sharpe ratio times its
// absolute value, which ranks alike and needs no square root.
class SharpeScorer {
 public:
  explicit SharpeScorer(const SegmentSums& sums);

  const arma::vec& operator()(const SegmentSet& set);

  // The score of a mean that is rounding error.
  static constexpr double kZero = 1e-24;

  static double sharpe(double score) { return std::copysign(std::sqrt(std::abs(score)), score); }

 private:
  void add_leading_digits(const SegmentSet& set);

  const SegmentSums& sums_;
  SegmentSet previous_{};
  arma::mat partial_;  // column i sums the digits before i; neighbouring sets share most of them
  arma::vec padded_;
  arma::vec scores_;
};

}  // namespace purgefold

#endif
