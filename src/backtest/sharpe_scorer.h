#ifndef PURGEFOLD_BACKTEST_SHARPE_SCORER_H
#define PURGEFOLD_BACKTEST_SHARPE_SCORER_H

#include <RcppArmadillo.h>

#include <array>

namespace purgefold {

// The rows are cut into cells, each of which is wholly in a sample or wholly out: three for each of
// 24 blocks, and room for the few more that a purge in months can add. A set of cells is four bits
// to a digit.
constexpr std::size_t kCellsPerDigit = 4;
constexpr std::size_t kMostDigits = 32;
using CellSet = std::array<std::uint8_t, kMostDigits>;

inline bool has_cell(const CellSet& set, arma::uword cell) {
  return ((set[cell / kCellsPerDigit] >> (cell % kCellsPerDigit)) & 1U) != 0;
}

// Sums over cells, with a row for each trial and a column for each cell or value of a digit.
class CellSums {
 public:
  // Cell i is rows edges[i] to edges[i + 1] of `returns`.
  CellSums(const arma::mat& returns, const arma::uvec& edges);

 private:
  friend class SharpeScorer;

  void describe_cells(const arma::mat& returns, const arma::uvec& edges);
  double careful_score(arma::uword trial, const CellSet& set) const;

  arma::uword trials_;
  arma::uword digits_;
  arma::vec counts_;
  arma::mat means_;
  arma::mat spreads_;  // sums of squares about the cell's own mean; exactly 0 if it is constant
  arma::vec centres_;
  arma::vec floors_;  // below this a sum of squares has lost too many digits
  arma::vec digit_counts_;
  arma::mat digit_sums_;  // about the trial's centre; the squares are stacked under the sums
};

// Scores each trial on one set of cells after another. A score is the Sharpe ratio times its
// absolute value, which ranks alike and needs no square root.
class SharpeScorer {
 public:
  explicit SharpeScorer(const CellSums& sums);

  const arma::vec& operator()(const CellSet& set);

  // The score of a mean that is rounding error.
  static constexpr double kZero = 1e-24;

  static double sharpe(double score) { return std::copysign(std::sqrt(std::abs(score)), score); }

 private:
  void add_leading_digits(const CellSet& set);

  const CellSums& sums_;
  CellSet previous_{};
  arma::mat partial_;  // column i sums the digits before i; neighbouring sets share most of them
  arma::vec padded_;
  arma::vec scores_;
};

}  // namespace purgefold

#endif
