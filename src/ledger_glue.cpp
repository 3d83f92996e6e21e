#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "backtest/portfolio.h"
#include "convert.h"

using purgefold::field;
using purgefold::integers;
using purgefold::Panel;
using purgefold::require;
using purgefold::Row;
using purgefold::View;
using Rcpp::Named;

namespace {

View<double> doubles(SEXP vector) {
  require(TYPEOF(vector) == REALSXP, "numbers are missing");
  return {REAL_RO(vector), static_cast<std::size_t>(Rf_xlength(vector))};
}

// See `new_panel()` in R. Panels are made for each call and never saved, so they are trusted.
Panel as_panel(SEXP panel) {
  return {integers(field(panel, "edges")), integers(field(panel, "series")),
          Rf_asInteger(field(panel, "n_series"))};
}

purgefold::Market as_market(SEXP market) {
  return {as_panel(market), doubles(field(market, "prices")), integers(field(market, "last_bars"))};
}

purgefold::Strategy as_strategy(SEXP path, SEXP orders, Row first_bar, SEXP periods) {
  return {as_panel(path),
          doubles(field(orders, "weights")),
          doubles(field(orders, "cost")),
          Rf_asLogical(field(orders, "compound")) == TRUE,
          first_bar,
          integers(periods)};
}

Rcpp::List as_list(const purgefold::Backtest& backtest) {
  const purgefold::Statement& statement = backtest.statement;
  return Rcpp::List::create(Named("return") = statement.net, Named("turnover") = statement.turnover,
                            Named("gross_return") = statement.gross,
                            Named("long") = statement.longs, Named("short") = statement.shorts,
                            Named("peak_exposure") = statement.peak_exposure,
                            Named("skipped_bar") = backtest.skipped_bar + 1,
                            Named("skipped_series") = backtest.skipped_series);
}

// Numbers values by their bits, in order of first appearance. A panel repeats its series in runs or
// in turns, so the previous number and the one after it are tried before the hash table.
template <typename Value>
Rcpp::List number_by_bits(const Value* values, R_xlen_t size) {
  auto codes = purgefold::long_column<Rcpp::IntegerVector>(size);
  std::unordered_map<std::uint64_t, Row> known;
  std::vector<std::uint64_t> keys;
  std::vector<Row> firsts;
  const auto look_up = [&](std::uint64_t key, R_xlen_t i) {
    const auto [entry, is_new] = known.try_emplace(key, static_cast<Row>(keys.size()));
    if (is_new) {
      keys.push_back(key);
      firsts.push_back(static_cast<Row>(i) + 1);
    }
    return static_cast<std::size_t>(entry->second);
  };
  std::size_t code = 0;
  Row* const out = codes.begin();
  for (R_xlen_t i = 0; i < size; ++i) {
    std::uint64_t key = 0;
    std::memcpy(&key, values + i, sizeof(Value));  // NOLINT(bugprone-sizeof-expression)
    if (code + 1 < keys.size() && keys[code + 1] == key) {
      ++code;
    } else if (i == 0 || keys[code] != key) {
      code = look_up(key, i);
    }
    out[i] = static_cast<Row>(code) + 1;
  }
  return Rcpp::List::create(Named("codes") = codes, Named("firsts") = firsts);
}

template <class Vector>
SEXP gathered(const Vector& values, View<Row> rows) {
  auto column = purgefold::long_column<Vector>(static_cast<R_xlen_t>(rows.size()));
  const auto* const from = values.begin();
  const auto size = values.size();
  std::transform(rows.begin(), rows.end(), column.begin(), [from, size](Row row) {
    require(row >= 1 && row <= size, "a row number is out of range");
    return from[row - 1];
  });
  return column;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_gather_numbers(SEXP values, SEXP rows) {
  return TYPEOF(values) == INTSXP ? gathered<Rcpp::IntegerVector>(values, integers(rows))
                                  : gathered<Rcpp::NumericVector>(values, integers(rows));
}

// [[Rcpp::export(rng = false)]]
bool cpp_all_between(SEXP values, double low, double high) {
  const View<double> numbers = doubles(values);
  return std::all_of(numbers.begin(), numbers.end(),
                     [low, high](double value) { return value > low && value < high; });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_number_by_bits(SEXP values) {
  const R_xlen_t size = Rf_xlength(values);
  if (TYPEOF(values) == STRSXP) return number_by_bits(STRING_PTR_RO(values), size);
  if (TYPEOF(values) == REALSXP) return number_by_bits(REAL_RO(values), size);
  return number_by_bits(INTEGER_RO(values), size);
}

// These four count rows and bars from 0, as the engine does.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_last_bars(SEXP panel) { return purgefold::last_bars(as_panel(panel)); }

// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_repeated_rows(SEXP panel) { return purgefold::repeated_rows(as_panel(panel)); }

// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_unpriced_rows(SEXP path, SEXP market) {
  return purgefold::unpriced_rows(as_panel(path), as_panel(market));
}

// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_exit_bars(SEXP path, SEXP market, SEXP due, int count) {
  return purgefold::exit_bars(as_panel(path), as_panel(market), integers(due), count);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_count_clashes(SEXP panel, SEXP times) {
  const purgefold::Clashes found = purgefold::count_clashes(as_panel(panel), doubles(times));
  return Rcpp::List::create(Named("skips") = found.skips, Named("handovers") = found.handovers);
}

// Without `exits`, each bar of the path states the whole portfolio.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_trade_at_prices(SEXP path, SEXP orders, SEXP market, int first_bar, SEXP periods,
                               SEXP exits) {
  const purgefold::Strategy strategy = as_strategy(path, orders, first_bar, periods);
  return as_list(exits == R_NilValue
                     ? purgefold::rebalance(strategy, as_market(market))
                     : purgefold::hold_positions(strategy, as_market(market), integers(exits)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_follow_returns(SEXP path, SEXP orders, SEXP periods, SEXP rounds) {
  return as_list(purgefold::follow_returns(as_strategy(path, orders, 0, periods),
                                           doubles(field(orders, "returns")), integers(rounds)));
}
