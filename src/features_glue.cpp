// Compares two runs of the user's code. Row numbers count from 1 here, as R gives them.

#include <Rcpp.h>

#include <cmath>
#include <cstddef>

#include "convert.h"

namespace {

using purgefold::Row;
using purgefold::View;

// Rounding grows with the size of a value, whatever the spread of its column.
constexpr double kRelativeRounding = 1e-13;

double as_number(double value) { return value; }

double as_number(int value) { return value == NA_INTEGER ? NA_REAL : value; }

bool has_moved(double before, double after, double tolerance) {
  if (before == after) return false;
  if (!std::isfinite(before) || !std::isfinite(after)) {
    return !(std::isnan(before) && std::isnan(after));
  }
  return std::abs(before - after) > tolerance + (kRelativeRounding * std::abs(before));
}

template <typename Vector>
int furthest_moved(const Vector& before, const Vector& after, View<Row> before_rows,
                   View<Row> after_rows, View<Row> distances, double tolerance) {
  const R_xlen_t before_size = before.size();
  const R_xlen_t after_size = after.size();
  const auto* const old_values = before.begin();
  const auto* const new_values = after.begin();
  int found = 0;
  Row furthest = 0;
  for (std::size_t i = 0; i < distances.size(); ++i) {
    if (distances[i] <= furthest) continue;
    const Row from = before_rows[i];
    const Row to = after_rows[i];
    purgefold::require(from >= 1 && from <= before_size && to >= 1 && to <= after_size,
                       "a row number is out of range");
    if (has_moved(as_number(old_values[from - 1]), as_number(new_values[to - 1]), tolerance)) {
      furthest = distances[i];
      found = static_cast<int>(i) + 1;
    }
  }
  return found;
}

}  // namespace

// Of the pairs of rows whose values differ, the one at the greatest distance, or 0.
// [[Rcpp::export(rng = false)]]
int cpp_furthest_moved(SEXP before, SEXP after, SEXP before_rows, SEXP after_rows, SEXP distances,
                       double tolerance) {
  const View<Row> from = purgefold::integers(before_rows);
  const View<Row> to = purgefold::integers(after_rows);
  const View<Row> away = purgefold::integers(distances);
  purgefold::require(from.size() == away.size() && to.size() == away.size(),
                     "the rows do not pair up");
  if (TYPEOF(before) == LGLSXP && TYPEOF(after) == LGLSXP) {
    return furthest_moved<Rcpp::LogicalVector>(before, after, from, to, away, tolerance);
  }
  if (TYPEOF(before) == INTSXP && TYPEOF(after) == INTSXP) {
    return furthest_moved<Rcpp::IntegerVector>(before, after, from, to, away, tolerance);
  }
  return furthest_moved<Rcpp::NumericVector>(before, after, from, to, away, tolerance);
}
