#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "backtest/comparison.h"
#include "backtest/ranks.h"
#include "backtest/rounding.h"
#include "backtest/serial.h"
#include "progress.h"

namespace {

// So many draws at a time stay in the processor's cache.
constexpr int kDrawsAtOnce = 128;

// Every generator of R's gives at least 16 good bits. An odd count gets a row of zeros.
arma::mat random_signs(arma::uword draws, arma::uword blocks) {
  arma::mat signs(draws + draws % 2, blocks, arma::fill::zeros);
  for (arma::uword draw = 0; draw < draws; ++draw) {
    unsigned bits = 0;
    for (arma::uword block = 0; block < blocks; ++block, bits >>= 1U) {
      if (block % 16 == 0) bits = static_cast<unsigned>(R::unif_rand() * 65536);
      signs.at(draw, block) = 2.0 * (bits & 1U) - 1;
    }
  }
  return signs;
}

Rcpp::NumericVector as_numbers(const arma::vec& values) { return {values.begin(), values.end()}; }

Rcpp::List as_test(const purgefold::StepDown& test) {
  return Rcpp::List::create(Rcpp::Named("p") = as_numbers(test.p_values()),
                            Rcpp::Named("lead") = as_numbers(test.leads()));
}

}  // namespace

// The `memory` of all the columns of `parts`, and each one's `dependence`, as a column of its four
// fields. If `less` is not empty, it has for each column another to subtract first, counted from 0.
// A row's expected part of a column's sum is its `weights`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_dependence(const arma::mat& parts, const arma::vec& weights, const arma::uvec& less,
                          double overlap, double threshold_for_one, double threshold_for_all) {
  purgefold::Memory memory(parts.n_rows, overlap, threshold_for_one, threshold_for_all);
  arma::mat dependence(4, parts.n_cols, arma::fill::zeros);
  for (arma::uword i = 0; i < parts.n_cols; ++i) {
    arma::vec series = parts.col(i);
    const double size = arma::accu(arma::square(series));
    if (!less.is_empty()) series -= parts.col(less(i));
    series -= arma::accu(series) * weights;
    const double spread = arma::accu(arma::square(series));
    if (spread <= purgefold::kTiedShare * purgefold::kTiedShare * size) continue;
    series *= 1 / std::sqrt(spread);
    const purgefold::Dependence own = memory.add(std::move(series));
    dependence.col(i) = arma::vec{own.steps, own.lasting, own.period, own.seasonal};
  }
  return Rcpp::List::create(Rcpp::Named("memory") = memory.steps(),
                            Rcpp::Named("dependence") = dependence);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_shortfalls(const arma::mat& dependence, double length, double blocks) {
  arma::vec found(dependence.n_cols);
  for (arma::uword i = 0; i < dependence.n_cols; ++i) {
    const arma::vec own = dependence.col(i);
    found[i] = purgefold::shortfall({own(0), own(1), own(2), own(3)}, length, blocks);
  }
  return as_numbers(found);
}

// The sum of `values` times `weights` in each of `count` groups, which count from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_group_sums(const arma::vec& values, const arma::vec& weights,
                                   const arma::Col<int>& groups, int count) {
  arma::vec sums(count, arma::fill::zeros);
  for (arma::uword i = 0; i < groups.n_elem; ++i) sums(groups[i] - 1) += values(i) * weights(i);
  return as_numbers(sums);
}

// The column sums of each block of rows, whose lengths are `sizes`.
// [[Rcpp::export(rng = false)]]
arma::mat cpp_run_sums(const arma::mat& values, const arma::uvec& sizes) {
  arma::mat sums(sizes.n_elem, values.n_cols, arma::fill::none);
  const double* block = values.memptr();
  for (arma::uword column = 0; column < values.n_cols; ++column) {
    for (arma::uword i = 0; i < sizes.n_elem; block += sizes[i++]) {
      sums.at(i, column) = std::accumulate(block, block + sizes[i], 0.0);
    }
  }
  return sums;
}

// The first `models` columns of `gains` compete. `benchmark` is any column, from 0, or -1 for none.
// [[Rcpp::export]]
Rcpp::List cpp_compare(const arma::mat& gains, const arma::vec& shortfalls, int models,
                       int benchmark, int times, SEXP report) {
  purgefold::BestSet best(gains, shortfalls, models);
  std::optional<purgefold::AgainstBenchmark> against;
  if (benchmark >= 0) against.emplace(gains, shortfalls, models, benchmark);
  purgefold::Progress progress(report);
  for (int done = 0; done < times; done += kDrawsAtOnce) {
    const int draws = std::min(kDrawsAtOnce, times - done);
    const arma::mat sums = purgefold::flipped_sums(gains, random_signs(draws, gains.n_rows));
    best.add_draws(sums, draws);
    if (against) against->add_draws(sums, draws);
    progress(done + draws);
  }
  return Rcpp::List::create(Rcpp::Named("best") = as_test(best),
                            Rcpp::Named("benchmark") = against ? as_test(*against) : Rcpp::List());
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_placements(const arma::vec& scores, const arma::Col<int>& is_event,
                                   const arma::vec& weights) {
  return as_numbers(purgefold::placements(scores, is_event, weights));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_standard_ranks(const arma::vec& values, const arma::Col<int>& groups) {
  return as_numbers(purgefold::standard_ranks(values, groups));
}
