#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "backtest/overfitting.h"
#include "backtest/returns.h"
#include "backtest/rounding.h"
#include "progress.h"

using purgefold::SegmentSet;
using Rcpp::Named;

namespace {

SegmentSet as_segment_set(const Rcpp::LogicalMatrix& members, int column) {
  SegmentSet set{};
  for (int segment = 0; segment < members.nrow(); ++segment) {
    const auto bit = static_cast<unsigned>(members(segment, column));
    set.at(segment / purgefold::kSegmentsPerDigit) |= bit
                                                      << (segment % purgefold::kSegmentsPerDigit);
  }
  return set;
}

// `metric(segments)` takes a logical for each segment and gives a number for each trial.
purgefold::Scorer metric_scorer(SEXP metric, int segments) {
  return [metric, segments,
          scores = std::make_shared<arma::vec>()](const SegmentSet& set) -> const arma::vec& {
    Rcpp::LogicalVector members(segments);
    for (int segment = 0; segment < segments; ++segment) {
      members[segment] = static_cast<int>(purgefold::has_segment(set, segment));
    }
    *scores = Rcpp::as<arma::vec>(Rcpp::Function(metric)(members));
    return *scores;
  };
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_moments(const arma::mat& returns) {
  const auto count = static_cast<R_xlen_t>(returns.n_cols);
  Rcpp::NumericVector mean(count);
  Rcpp::NumericVector sharpe(count);
  Rcpp::NumericVector skewness(count);
  Rcpp::NumericVector kurtosis(count);
  for (R_xlen_t j = 0; j < count; ++j) {
    const purgefold::Moments moments = purgefold::moments(returns.unsafe_col(j));
    mean[j] = moments.mean;
    sharpe[j] = std::isnan(moments.sharpe) ? NA_REAL : moments.sharpe;
    skewness[j] = moments.skewness;
    kurtosis[j] = moments.kurtosis;
  }
  return Rcpp::List::create(Named("n") = static_cast<double>(returns.n_rows), Named("mean") = mean,
                            Named("sharpe") = sharpe, Named("skewness") = skewness,
                            Named("kurtosis") = kurtosis);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sharpe_long_run(const arma::mat& returns) {
  const auto count = static_cast<R_xlen_t>(returns.n_cols);
  Rcpp::NumericVector variance(count);
  Rcpp::NumericVector freedom(count);
  for (R_xlen_t j = 0; j < count; ++j) {
    const purgefold::LongRun found = purgefold::sharpe_long_run(returns.unsafe_col(j));
    variance[j] = found.variance;
    freedom[j] = found.freedom;
  }
  return Rcpp::List::create(Named("variance") = variance, Named("freedom") = freedom);
}

// What tells returns from prices and overlapping labels, for each column.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_series_traits(const arma::mat& returns) {
  const auto count = static_cast<R_xlen_t>(returns.n_cols);
  Rcpp::NumericVector autocorrelation(count);
  Rcpp::NumericVector lowest(count);
  Rcpp::NumericVector highest(count);
  for (R_xlen_t j = 0; j < count; ++j) {
    autocorrelation[j] = purgefold::autocorrelation(returns.unsafe_col(j));
    lowest[j] = returns.unsafe_col(j).min();
    highest[j] = returns.unsafe_col(j).max();
  }
  return Rcpp::List::create(Named("autocorrelation") = autocorrelation, Named("lowest") = lowest,
                            Named("highest") = highest);
}

// [[Rcpp::export(rng = false)]]
double cpp_mean_correlation(const arma::mat& returns) {
  return purgefold::mean_correlation(returns);
}

// `segments` and `excluded` have a row for each segment and a column for each block. A NULL
// `metric` is the Sharpe ratio.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_overfitting(const arma::mat& returns, const arma::uvec& edges,
                           const Rcpp::LogicalMatrix& segments, const Rcpp::LogicalMatrix& excluded,
                           int splits, SEXP metric, SEXP report) {
  std::vector<purgefold::Block> blocks(segments.ncol());
  for (int i = 0; i < segments.ncol(); ++i)
    blocks[i] = {as_segment_set(segments, i), as_segment_set(excluded, i)};
  const bool is_sharpe = Rf_isNull(metric) == TRUE;
  const auto sums = is_sharpe ? std::make_unique<purgefold::SegmentSums>(returns, edges) : nullptr;
  const auto new_scorer = [&]() -> purgefold::Scorer {
    if (!is_sharpe) return metric_scorer(metric, segments.nrow());
    return [scorer = std::make_shared<purgefold::SharpeScorer>(*sums)](
               const SegmentSet& set) -> const arma::vec& { return (*scorer)(set); };
  };
  const auto shown = [is_sharpe](double score) {
    return is_sharpe ? purgefold::SharpeScorer::sharpe(score) : score;
  };

  Rcpp::IntegerVector best(splits);
  Rcpp::NumericVector inside(splits);
  Rcpp::NumericVector outside(splits);
  Rcpp::NumericVector rank(splits);
  purgefold::Progress progress(report);
  R_xlen_t done = 0;
  const double zero = is_sharpe ? purgefold::SharpeScorer::kZero
                                : purgefold::kReturnRounding * arma::abs(returns).max();
  cross_validate(blocks, splits, zero, new_scorer,
                 [&](std::size_t at, const purgefold::Selection& found) {
                   const auto split = static_cast<R_xlen_t>(at);
                   best[split] = static_cast<int>(found.best) + 1;
                   inside[split] = shown(found.in_sample);
                   outside[split] = shown(found.out_of_sample);
                   rank[split] = found.rank;
                   if (++done % 2 == 0) progress(done);
                 });
  return Rcpp::List::create(Named("best") = best, Named("in_sample") = inside,
                            Named("out_of_sample") = outside, Named("rank") = rank);
}

// The rows, from 1, with a value that is missing or too large for fourth powers to be summed.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_unusable_rows(const arma::mat& values) {
  const auto is_usable = [](double value) { return std::abs(value) < 1e70; };
  std::vector<int> rows;
  if (std::all_of(values.begin(), values.end(), is_usable)) return rows;
  for (arma::uword row = 0; row < values.n_rows; ++row) {
    if (!std::all_of(values.begin_row(row), values.end_row(row), is_usable)) {
      rows.push_back(static_cast<int>(row) + 1);
    }
  }
  return rows;
}
