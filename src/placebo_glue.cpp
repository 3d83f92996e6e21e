// Makes one placebo's rows and prices. R/placebo-data.R describes the lists that these take.

#include <Rcpp.h>

#include <cstddef>

#include "convert.h"
#include "engine/placebo.h"

namespace {

using purgefold::Row;
using purgefold::View;

View<Row> integers_of(SEXP list, const char* name) {
  return purgefold::integers(purgefold::field(list, name));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_draw_sources(SEXP moving, int size, int seed) {
  const purgefold::MovingRows rows{
      integers_of(moving, "rows"),        integers_of(moving, "series"),
      integers_of(moving, "bar_edges"),   integers_of(moving, "bars"),
      integers_of(moving, "group_sizes"), Rcpp::as<Row>(purgefold::field(moving, "series_count"))};
  auto sources = purgefold::long_column<Rcpp::IntegerVector>(size);
  purgefold::draw_sources(rows, seed, size, sources.begin());
  return sources;
}

// A column of prices for each column of `ratios`. The first is the base of them all.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rebuild_prices(SEXP links, SEXP sources, const Rcpp::List& ratios) {
  const purgefold::SeriesLinks series{integers_of(links, "previous"), integers_of(links, "order")};
  const View<Row> from = purgefold::integers(sources);
  Rcpp::List columns(ratios.size());
  const double* base = nullptr;
  for (R_xlen_t j = 0; j < ratios.size(); ++j) {
    const Rcpp::NumericVector column = ratios[j];
    auto prices = purgefold::long_column<Rcpp::NumericVector>(column.size());
    columns[j] = prices;
    if (j == 0) base = prices.begin();
    purgefold::rebuild_prices(series, from,
                              {column.begin(), static_cast<std::size_t>(column.size())}, base,
                              prices.begin());
  }
  return columns;
}
