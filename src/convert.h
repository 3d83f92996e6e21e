#ifndef PURGEFOLD_CONVERT_H
#define PURGEFOLD_CONVERT_H

#include <Rcpp.h>

#include "engine/ordering.h"
#include "engine/timeline.h"

// Views of R's lists and vectors. Each checks types and lengths, since saved folds pass through.
namespace purgefold {

// NULL if the list has no such element.
SEXP field(SEXP list, const char* name);

// Checks that `list` has an element `i`.
SEXP element(SEXP list, R_xlen_t i);

View<Row> integers(SEXP vector);
TimeColumn as_column(SEXP column, Row size);
Labels as_labels(SEXP labels);
Timeline as_timeline(SEXP timeline);
Ordering as_ordering(SEXP labels);

// Most of the time that a long column takes goes on its first touch of each page of memory. Linux
// gives pages 512 times as large to those who ask.
void ask_for_large_pages(void* memory, std::size_t bytes);

// A vector that is about to be filled.
template <typename Vector>
Vector long_column(R_xlen_t size) {
  Vector column(Rcpp::no_init(size));
  ask_for_large_pages(column.begin(), size * sizeof(*column.begin()));
  return column;
}

template <typename T>
Rcpp::RawVector as_bytes(const std::vector<T>& values) {
  Rcpp::RawVector bytes(Rcpp::no_init(static_cast<R_xlen_t>(values.size() * sizeof(T))));
  if (!values.empty()) std::memcpy(bytes.begin(), values.data(), values.size() * sizeof(T));
  return bytes;
}

}  // namespace purgefold

#endif
