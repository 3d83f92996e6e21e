#include <algorithm>
#include <memory>
#include <stdexcept>

#include "backtest/returns.h"
#include "backtest/uniqueness.h"
#include "convert.h"
#include "engine/paths.h"

using purgefold::element;
using purgefold::integers;
using purgefold::long_column;
using purgefold::Row;
using purgefold::View;
using Rcpp::Named;

namespace {

Rcpp::NumericVector as_numbers(const arma::vec& values) { return {values.begin(), values.end()}; }

template <class Vector>
SEXP repeated(const Vector& values, int times) {
  auto column = long_column<Vector>(values.size() * times);
  auto* to = column.begin();
  for (int i = 0; i < times; ++i) to = std::copy(values.begin(), values.end(), to);
  // R would copy the column to set them.
  SHALLOW_DUPLICATE_ATTRIB(column, values);
  return column;
}

template <class Vector>
SEXP placed(const Rcpp::List& vectors, const Rcpp::List& lines, int size) {
  auto column = long_column<Vector>(size);
  auto* const to = column.begin();
  for (R_xlen_t i = 0; i < vectors.size(); ++i) {
    const Vector vector(element(vectors, i));
    const auto* value = vector.begin();
    const auto* const end = vector.end();
    for (const Row line : integers(element(lines, i))) {
      if (line < 1 || line > size || value == end) {
        throw std::invalid_argument("The predictions do not fit the paths.");
      }
      to[line - 1] = *value++;
    }
  }
  return column;
}

}  // namespace

// This function and the next take integers or doubles.
// [[Rcpp::export(rng = false)]]
SEXP cpp_repeat_numbers(SEXP values, int times) {
  return TYPEOF(values) == INTSXP ? repeated<Rcpp::IntegerVector>(values, times)
                                  : repeated<Rcpp::NumericVector>(values, times);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_place_numbers(const Rcpp::List& vectors, const Rcpp::List& lines, int size) {
  return TYPEOF(element(vectors, 0)) == INTSXP ? placed<Rcpp::IntegerVector>(vectors, lines, size)
                                               : placed<Rcpp::NumericVector>(vectors, lines, size);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_path_lines(SEXP places, SEXP ranks, int paths) {
  Rcpp::IntegerVector lines(Rcpp::no_init(Rf_xlength(places)));
  purgefold::lay_paths(integers(places), integers(ranks), paths, lines.begin());
  return lines;
}

// Each of `batches` is a list: its fold's test rows and their lines, the rows that it predicts, and
// its runs of one model as their models and sizes.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_join_paths(const Rcpp::List& batches, int rows, int block, int models) {
  purgefold::PathJoin join(rows, block, models);
  Rcpp::List found(batches.size());
  for (R_xlen_t i = 0; i < batches.size(); ++i) {
    Rcpp::checkUserInterrupt();
    const auto column = [&](R_xlen_t j) { return integers(element(batches[i], j)); };
    join.open_fold(column(0), column(1));
    const View<Row> predicted = column(2);
    const View<Row> run_models = column(3);
    const View<Row> run_sizes = column(4);
    Rcpp::IntegerVector lines(Rcpp::no_init(static_cast<R_xlen_t>(predicted.size())));
    const Row* row = predicted.begin();
    Row* line = lines.begin();
    for (std::size_t run = 0; run < run_sizes.size(); ++run) {
      for (Row left = run_sizes[run]; left > 0; --left)
        *line++ = join.take(run_models[run], *row++);
    }
    found[i] = lines;
  }
  return Rcpp::List::create(Named("lines") = found, Named("count") = join.count());
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_growth(const arma::vec& returns, bool compound) {
  const purgefold::Growth growth = purgefold::growth(returns, compound);
  return Rcpp::List::create(Named("total") = growth.total,
                            Named("max_drawdown") = growth.max_drawdown);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_cumulative_returns(const arma::vec& returns, bool compound) {
  return as_numbers(purgefold::cumulative_returns(returns, compound));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_uniqueness(const arma::Col<int>& from, const arma::Col<int>& to,
                                   const arma::vec& points) {
  return as_numbers(purgefold::average_uniqueness(from - 1, to - 1, points));
}
