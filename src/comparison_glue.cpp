#include <optional>

#include "backtest/auc.h"
#include "backtest/comparison.h"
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

}  // namespace

// The longest memory among the columns `of`, each less its column in `less`, if there is one.
// Columns count from 0. A row's expected part of a column's sum is its `weights`.
// [[Rcpp::export(rng = false)]]
double cpp_longest_memory(const arma::mat& parts, const arma::vec& weights, const arma::uvec& of,
                          const arma::uvec& less, double threshold_for_one,
                          double threshold_for_all) {
  purgefold::Memory memory(parts.n_rows, threshold_for_one, threshold_for_all);
  for (arma::uword i = 0; i < of.n_elem; ++i) {
    arma::vec series = parts.col(of[i]);
    const double size = arma::accu(arma::square(series));
    if (!less.is_empty()) series -= parts.col(less[i]);
    series -= arma::accu(series) * weights;
    const double spread = arma::accu(arma::square(series));
    if (spread <= purgefold::kTiedShare * purgefold::kTiedShare * size) continue;
    series *= 1 / std::sqrt(spread);
    memory.add(std::move(series));
  }
  return memory.steps();
}

// The column sums of each run of rows, whose lengths are `sizes`.
// [[Rcpp::export(rng = false)]]
arma::mat cpp_run_sums(const arma::mat& values, const arma::uvec& sizes) {
  arma::mat sums(sizes.n_elem, values.n_cols, arma::fill::none);
  const double* run = values.memptr();
  for (arma::uword column = 0; column < values.n_cols; ++column) {
    for (arma::uword i = 0; i < sizes.n_elem; run += sizes[i++]) {
      sums.at(i, column) = std::accumulate(run, run + sizes[i], 0.0);
    }
  }
  return sums;
}

// The first `models` columns of `gains` compete. `benchmark` is any column, from 0, or -1 for none.
// [[Rcpp::export]]
Rcpp::List cpp_compare(const arma::mat& gains, int models, int benchmark, int times, SEXP report) {
  purgefold::BestSet best(gains, models);
  std::optional<purgefold::AgainstBenchmark> against;
  if (benchmark >= 0) against.emplace(gains, models, benchmark);
  purgefold::Progress progress(report);
  for (int done = 0; done < times; done += kDrawsAtOnce) {
    const int draws = std::min(kDrawsAtOnce, times - done);
    const arma::mat sums = purgefold::flipped_sums(gains, random_signs(draws, gains.n_rows));
    best.add_draws(sums, draws);
    if (against) against->add_draws(sums, draws);
    progress(done + draws);
  }
  return Rcpp::List::create(
      Rcpp::Named("p_best") = as_numbers(best.p_values()),
      Rcpp::Named("p_benchmark") =
          against ? as_numbers(against->p_values()) : Rcpp::NumericVector(models, NA_REAL));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_placements(const arma::vec& scores, const arma::Col<int>& is_event,
                                   const arma::vec& weights) {
  return as_numbers(purgefold::placements(scores, is_event, weights));
}
