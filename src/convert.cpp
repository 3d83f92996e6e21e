#include "convert.h"

#include <string_view>

namespace purgefold {
namespace {

double number(SEXP list, const char* name) {
  SEXP value = field(list, name);
  require((TYPEOF(value) == REALSXP || TYPEOF(value) == INTSXP || TYPEOF(value) == LGLSXP) &&
              Rf_xlength(value) == 1,
          "a setting is missing");
  return Rf_asReal(value);
}

Row count(SEXP list, const char* name) {
  const double value = number(list, name);
  require(value >= 0 && value <= std::numeric_limits<Row>::max(), "a count is out of range");
  return static_cast<Row>(value);
}

Clock as_clock(SEXP labels) {
  SEXP clock = field(labels, "clock");
  require(TYPEOF(clock) == STRSXP && Rf_xlength(clock) == 1, "the clock is missing");
  const std::string_view kind = CHAR(STRING_ELT(clock, 0));
  if (kind == "seconds") return {Clock::Kind::kSeconds, 0};
  if (kind == "ticks") return {Clock::Kind::kTicks, 0};
  const double tolerance = number(labels, "tolerance");
  require(kind == "numbers" && tolerance >= 0, "the clock is not known");
  return {Clock::Kind::kNumbers, tolerance};
}

Span as_span(SEXP span, const Labels& labels) {
  const Time length = labels.clock.key(number(span, "length"));
  require(length >= 0, "a span is negative");
  return {count(span, "bars"), length, as_column(field(span, "ends"), labels.size)};
}

// The index is made for each call or plan and never saved, so it is trusted.
template <typename T>
View<T> from_bytes(SEXP index, const char* name) {
  SEXP bytes = field(index, name);
  if (Rf_xlength(bytes) == 0) return {};
  return {reinterpret_cast<const T*>(RAW(bytes)), Rf_xlength(bytes) / sizeof(T)};
}

}  // namespace

SEXP field(SEXP list, const char* name) {
  require(TYPEOF(list) == VECSXP, "a part is not a list");
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0, size = Rf_xlength(names); i < size; ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

View<Row> integers(SEXP vector) {
  if (Rf_xlength(vector) == 0) return {};
  require(TYPEOF(vector) == INTSXP, "row numbers are not integers");
  return {INTEGER_RO(vector), static_cast<std::size_t>(Rf_xlength(vector))};
}

TimeColumn as_column(SEXP column, Row size) {
  if (column == R_NilValue) return {};
  require((TYPEOF(column) == REALSXP || TYPEOF(column) == INTSXP) && Rf_xlength(column) == size,
          "times are missing");
  return TYPEOF(column) == REALSXP ? TimeColumn(REAL_RO(column)) : TimeColumn(INTEGER_RO(column));
}

Labels as_labels(SEXP labels) {
  Labels result;
  result.size = count(labels, "n");
  require(result.size > 0, "there are no rows");
  result.clock = as_clock(labels);
  result.starts = as_column(field(labels, "start"), result.size);
  result.horizon = as_span(field(labels, "horizon"), result);
  result.purge = as_span(field(labels, "purge"), result);
  result.embargo = as_span(field(labels, "embargo"), result);
  result.embargo_follows_purge = number(labels, "follows_purge") != 0;
  return result;
}

Timeline as_timeline(SEXP timeline) {
  const Labels labels = as_labels(field(timeline, "labels"));
  SEXP index = field(timeline, "index");
  return {
      labels,
      {labels.size, from_bytes<std::uint64_t>(index, "openers"), from_bytes<Row>(index, "earlier")},
      {from_bytes<Time>(index, "ends"), from_bytes<Time>(index, "limits"),
       from_bytes<Time>(index, "embargo_ends")}};
}

Ordering as_ordering(SEXP timeline) {
  SEXP labels = field(timeline, "labels");
  const Row size = count(labels, "n");
  const View<Row> order = integers(field(labels, "order"));
  require(order.empty() || order.size() == static_cast<std::size_t>(size),
          "the time order is cut short");
  return {order, size};
}

}  // namespace purgefold
