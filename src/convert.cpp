#include "convert.h"

#include <memory>
#include <string_view>

#ifdef __linux__
#include <sys/mman.h>
#endif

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

Extent as_extent(SEXP extent, const Labels& labels) {
  const Time length = labels.clock.key(number(extent, "length"));
  require(length >= 0, "a span is negative");
  return {count(extent, "bars"), length, as_column(field(extent, "ends"), labels.size),
          number(extent, "is_counted") != 0};
}

// The lookup is made for each call or plan and never saved, so it is trusted.
template <typename T>
View<T> from_bytes(SEXP lookup, const char* name) {
  SEXP bytes = field(lookup, name);
  if (Rf_xlength(bytes) == 0) return {};
  return {reinterpret_cast<const T*>(RAW(bytes)), Rf_xlength(bytes) / sizeof(T)};
}

}  // namespace

void ask_for_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kPage = std::size_t{1} << 21U;
  if (std::align(kPage, kPage, memory, bytes) != nullptr) {
    madvise(memory, bytes - bytes % kPage, MADV_HUGEPAGE);
  }
#endif
}

SEXP field(SEXP list, const char* name) {
  require(TYPEOF(list) == VECSXP, "a part is not a list");
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0, size = Rf_xlength(names); i < size; ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

SEXP element(SEXP list, R_xlen_t i) {
  require(TYPEOF(list) == VECSXP && i >= 0 && i < Rf_xlength(list), "no such fold");
  return VECTOR_ELT(list, i);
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
  result.horizon = as_extent(field(labels, "horizon"), result);
  return result;
}

Timeline as_timeline(SEXP timeline) {
  const Labels labels = as_labels(field(timeline, "labels"));
  SEXP margins = field(timeline, "margins");
  SEXP cutoffs = field(margins, "cutoffs");
  SEXP lookup = field(timeline, "lookup");
  return {labels,
          {as_extent(field(margins, "purge"), labels), as_extent(field(margins, "embargo"), labels),
           number(margins, "follows_purge") != 0, cutoffs != R_NilValue,
           as_column(cutoffs == R_NilValue ? cutoffs : field(cutoffs, "ends"), labels.size)},
          {labels.size, from_bytes<std::uint64_t>(lookup, "openers"),
           from_bytes<Row>(lookup, "earlier"), integers(field(lookup, "numbers"))},
          {from_bytes<Time>(lookup, "ends"), from_bytes<Time>(lookup, "limits"),
           from_bytes<Time>(lookup, "embargo_ends")}};
}

Ordering as_ordering(SEXP labels) {
  const Row size = count(labels, "n");
  const View<Row> order = integers(field(labels, "order"));
  require(order.empty() || order.size() == static_cast<std::size_t>(size),
          "the time order is cut short");
  return {order, size};
}

}  // namespace purgefold
