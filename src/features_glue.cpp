// Compares two runs of the user's code. Row numbers count from 1 here, as R gives them.

#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <vector>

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

// Neighbouring rows of one run that are also neighbours in the other.
struct Stretch {
  Row before, after, size;
};

template <typename Vector>
Rcpp::IntegerVector moved_rows(const Vector& before, const Vector& after, View<Row> stretches,
                               double tolerance) {
  std::vector<Row> moved;
  for (std::size_t i = 0; i + 2 < stretches.size(); i += 3) {
    const Stretch stretch{stretches[i], stretches[i + 1], stretches[i + 2]};
    purgefold::require(stretch.before >= 1 && stretch.after >= 1 && stretch.size >= 1 &&
                           stretch.before - 1 <= before.size() - stretch.size &&
                           stretch.after - 1 <= after.size() - stretch.size,
                       "a row number is out of range");
    const auto* const old_values = before.begin() + (stretch.before - 1);
    const auto* const new_values = after.begin() + (stretch.after - 1);
    if (std::memcmp(old_values, new_values, stretch.size * sizeof(*old_values)) == 0) continue;
    for (Row row = 0; row < stretch.size; ++row) {
      if (has_moved(as_number(old_values[row]), as_number(new_values[row]), tolerance)) {
        moved.push_back(stretch.before + row);
      }
    }
  }
  return Rcpp::wrap(moved);
}

// One column of two frames, as bytes. Equal strings mostly share an address.
struct KeyColumn {
  const char* before;
  const char* after;
  std::size_t width;

  [[nodiscard]] bool is_same(std::size_t before_row, std::size_t after_row) const {
    return width == sizeof(int) ? has_same_bytes<sizeof(int)>(before_row, after_row)
                                : has_same_bytes<sizeof(double)>(before_row, after_row);
  }

  template <std::size_t Width>
  [[nodiscard]] bool has_same_bytes(std::size_t before_row, std::size_t after_row) const {
    return std::memcmp(before + (before_row * Width), after + (after_row * Width), Width) == 0;
  }
};

std::size_t width_of(SEXP column) {
  switch (TYPEOF(column)) {
    case LGLSXP:
    case INTSXP:
      return sizeof(int);
    case REALSXP:
      return sizeof(double);
    case STRSXP:
      return sizeof(SEXP);
    default:
      return 0;
  }
}

}  // namespace

// If the rows of `after` are some of those of `before` in the same order, where each row of
// `before` is in `after`, or NA. Otherwise NULL. Both are lists of the same columns.
// [[Rcpp::export(rng = false)]]
SEXP cpp_match_in_order(const Rcpp::List& before, const Rcpp::List& after) {
  const R_xlen_t before_size = Rf_xlength(purgefold::element(before, 0));
  const R_xlen_t after_size = Rf_xlength(purgefold::element(after, 0));
  std::vector<KeyColumn> columns;
  for (R_xlen_t j = 0; j < before.size(); ++j) {
    SEXP old_column = before[j];
    SEXP new_column = purgefold::element(after, j);
    if (width_of(old_column) == 0 || TYPEOF(old_column) != TYPEOF(new_column) ||
        Rf_xlength(old_column) != before_size || Rf_xlength(new_column) != after_size) {
      return R_NilValue;
    }
    columns.push_back({static_cast<const char*>(DATAPTR_RO(old_column)),
                       static_cast<const char*>(DATAPTR_RO(new_column)), width_of(old_column)});
  }
  auto rows = purgefold::long_column<Rcpp::IntegerVector>(before_size);
  int* const places = rows.begin();
  Row next = 0;
  for (R_xlen_t row = 0; row < before_size; ++row) {
    const auto is_same = [&](const KeyColumn& column) { return column.is_same(row, next); };
    const bool is_next = next < after_size && std::all_of(columns.begin(), columns.end(), is_same);
    places[row] = is_next ? ++next : NA_INTEGER;
  }
  return next == after_size ? static_cast<SEXP>(rows) : R_NilValue;
}

// The rows to compare: those that have a match in `rows`, and a score from `least` to `most`. The
// result is a matrix with a column for each stretch, so that many columns can be compared without
// reading `rows` and `scores` again.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerMatrix cpp_paired_rows(SEXP rows, SEXP scores, int least, int most) {
  const View<Row> matches = purgefold::integers(rows);
  const View<Row> score = purgefold::integers(scores);
  purgefold::require(matches.size() == score.size(), "the rows do not pair up");
  const auto is_wanted = [&](std::size_t i) { return score[i] >= least && score[i] <= most; };
  std::vector<Row> stretches;
  for (std::size_t i = 0; i < matches.size();) {
    const std::size_t first = i++;
    if (!is_wanted(first) || matches[first] < 1) continue;
    while (i < matches.size() && is_wanted(i) && matches[i] > 1 &&
           matches[i] - 1 == matches[i - 1]) {
      ++i;
    }
    stretches.insert(stretches.end(),
                     {static_cast<Row>(first + 1), matches[first], static_cast<Row>(i - first)});
  }
  return {3, static_cast<int>(stretches.size() / 3), stretches.begin()};
}

// The rows of `before`, among the `stretches`, whose values differ in `after`.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_moved_rows(SEXP before, SEXP after, SEXP stretches, double tolerance) {
  const View<Row> pairs = purgefold::integers(stretches);
  if (TYPEOF(before) == LGLSXP && TYPEOF(after) == LGLSXP) {
    return moved_rows<Rcpp::LogicalVector>(before, after, pairs, tolerance);
  }
  if (TYPEOF(before) == INTSXP && TYPEOF(after) == INTSXP) {
    return moved_rows<Rcpp::IntegerVector>(before, after, pairs, tolerance);
  }
  return moved_rows<Rcpp::NumericVector>(before, after, pairs, tolerance);
}
