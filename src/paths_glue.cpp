#include "backtest/portfolio.h"
#include "backtest/uniqueness.h"
#include "convert.h"
#include "engine/paths.h"

using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_path_slots(SEXP places, SEXP ranks, int paths) {
  Rcpp::IntegerVector slots(Rcpp::no_init(Rf_xlength(places)));
  purgefold::lay_paths(purgefold::integers(places), purgefold::integers(ranks), paths,
                       slots.begin());
  return slots;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_growth(const arma::vec& returns, bool compound) {
  const purgefold::Growth growth = purgefold::growth(returns, compound);
  return Rcpp::List::create(Named("total") = growth.total,
                            Named("max_drawdown") = growth.max_drawdown);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_cumulative_returns(const arma::vec& returns, bool compound) {
  const arma::vec gains = purgefold::cumulative_returns(returns, compound);
  return {gains.begin(), gains.end()};
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_uniqueness(const arma::Col<int>& own, const arma::Col<int>& reach) {
  const arma::vec uniqueness = purgefold::average_uniqueness(own, reach);
  return {uniqueness.begin(), uniqueness.end()};
}

// The mean of each run of `values`, whose lengths are `sizes`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_run_means(const Rcpp::NumericVector& values,
                                  const Rcpp::IntegerVector& sizes) {
  Rcpp::NumericVector means(Rcpp::no_init(sizes.size()));
  const double* run = values.begin();
  std::transform(sizes.begin(), sizes.end(), means.begin(), [&run](int size) {
    run += size;
    return std::accumulate(run - size, run, 0.0) / size;
  });
  return means;
}
