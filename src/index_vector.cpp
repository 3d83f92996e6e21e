// The ALTREP classes. Neither has a serialized state, so R saves them as plain integers, which need
// no package to read.
//
// Until an index vector is expanded, data1 is the plan and data2 is (fold, side, size). After that,
// data1 is NULL and data2 holds the values. A cache is an empty vector with anything in
// data1, so what it holds is never saved.

#include "index_vector.h"

#include <R_ext/Altrep.h>

#include <array>
#include <cstdio>

namespace purgefold {
namespace {

R_altrep_class_t index_class;
R_altrep_class_t cache_class;

bool is_expanded(SEXP x) { return R_altrep_data1(x) == R_NilValue; }

Derivation derivation_of(SEXP x) {
  const int* fields = INTEGER(R_altrep_data2(x));
  return {R_altrep_data1(x), fields[0], static_cast<Side>(fields[1])};
}

R_xlen_t Length(SEXP x) {
  SEXP data = R_altrep_data2(x);
  return is_expanded(x) ? Rf_xlength(data) : INTEGER(data)[2];
}

using Message = std::array<char, 256>;

// R's errors skip destructors, so a failure leaves here as text.
bool derive(const Derivation& derivation, SEXP values, Message& failure) noexcept {
  try {
    Plan plan(derivation.plan);
    const Rows rows = resolve(plan.timeline(), plan.rows(derivation.fold, derivation.side));
    plan.ordering().write(rows, INTEGER(values), Rf_xlength(values));
    return true;
  } catch (const std::exception& error) {
    static_cast<void>(std::snprintf(failure.data(), failure.size(), "%s", error.what()));
    return false;
  }
}

void stop_damaged(const char* cause) {
  SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("purgefold"))));
  SEXP call = PROTECT(Rf_lang2(Rf_install("stop_damaged"), PROTECT(Rf_mkString(cause))));
  Rf_eval(call, package);
  UNPROTECT(4);
}

void expand(SEXP x) {
  PROTECT(x);  // R does not always protect a vector whose elements it reads
  SEXP values = PROTECT(Rf_allocVector(INTSXP, Length(x)));
  Message failure{};
  if (!derive(derivation_of(x), values, failure)) stop_damaged(failure.data());
  R_set_altrep_data2(x, values);
  R_set_altrep_data1(x, R_NilValue);
  UNPROTECT(2);
}

int* values_of(SEXP x) {
  if (!is_expanded(x)) expand(x);
  return INTEGER(R_altrep_data2(x));
}

void* Dataptr(SEXP x, Rboolean /*writeable*/) { return values_of(x); }

const void* Dataptr_or_null(SEXP x) { return is_expanded(x) ? values_of(x) : nullptr; }

int Elt(SEXP x, R_xlen_t i) { return values_of(x)[i]; }

R_xlen_t Get_region(SEXP x, R_xlen_t from, R_xlen_t most, int* out) {
  const R_xlen_t count = std::max<R_xlen_t>(0, std::min(most, Length(x) - from));
  if (count > 0) std::copy_n(values_of(x) + from, count, out);
  return count;
}

SEXP Duplicate(SEXP x, Rboolean /*deep*/) {
  return is_expanded(x) ? nullptr : R_new_altrep(index_class, R_altrep_data1(x), R_altrep_data2(x));
}

int Is_sorted(SEXP x) { return is_expanded(x) ? UNKNOWN_SORTEDNESS : SORTED_INCR; }

int No_NA(SEXP x) { return is_expanded(x) ? 0 : 1; }

R_xlen_t Cache_length(SEXP /*x*/) { return 0; }

void* Cache_dataptr(SEXP x, Rboolean /*writeable*/) { return x; }

}  // namespace

SEXP new_index_vector(const Derivation& derivation, Row size) {
  if (size == 0) return Rf_allocVector(INTSXP, 0);
  SEXP state = PROTECT(Rf_allocVector(INTSXP, 3));
  int* fields = INTEGER(state);
  fields[0] = derivation.fold;
  fields[1] = static_cast<int>(derivation.side);
  fields[2] = size;
  SEXP vector = R_new_altrep(index_class, derivation.plan, state);
  UNPROTECT(1);
  return vector;
}

std::optional<Derivation> find_derivation(SEXP vector) {
  if (R_altrep_inherits(vector, index_class) == FALSE) return std::nullopt;
  if (is_expanded(vector)) return std::nullopt;
  return derivation_of(vector);
}

View<Row> row_numbers(SEXP vector, std::vector<Row>& buffer) {
  const R_xlen_t size = Rf_xlength(vector);
  if (size == 0 || (TYPEOF(vector) == INTSXP && DATAPTR_OR_NULL(vector) != nullptr)) {
    return integers(vector);
  }
  require(TYPEOF(vector) == INTSXP || TYPEOF(vector) == REALSXP, "row numbers are not numbers");
  buffer.resize(size);
  if (TYPEOF(vector) == INTSXP) {
    INTEGER_GET_REGION(vector, 0, size, buffer.data());
  } else {
    const double* values = REAL_RO(vector);
    std::transform(values, values + size, buffer.begin(), [](double value) {
      const bool fits = value >= 1 && value <= std::numeric_limits<Row>::max();
      return fits && static_cast<Row>(value) == value ? static_cast<Row>(value) : 0;
    });
  }
  return View<Row>(buffer);
}

}  // namespace purgefold

// [[Rcpp::init]]
void register_index_vector(DllInfo* dll) {
  const R_altrep_class_t index = R_make_altinteger_class("index_vector", "purgefold", dll);
  purgefold::index_class = index;
  R_set_altrep_Length_method(index, purgefold::Length);
  R_set_altrep_Duplicate_method(index, purgefold::Duplicate);
  R_set_altvec_Dataptr_method(index, purgefold::Dataptr);
  R_set_altvec_Dataptr_or_null_method(index, purgefold::Dataptr_or_null);
  R_set_altinteger_Elt_method(index, purgefold::Elt);
  R_set_altinteger_Get_region_method(index, purgefold::Get_region);
  R_set_altinteger_Is_sorted_method(index, purgefold::Is_sorted);
  R_set_altinteger_No_NA_method(index, purgefold::No_NA);

  purgefold::cache_class = R_make_altinteger_class("cache", "purgefold", dll);
  R_set_altrep_Length_method(purgefold::cache_class, purgefold::Cache_length);
  R_set_altvec_Dataptr_method(purgefold::cache_class, purgefold::Cache_dataptr);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_cache(SEXP contents) { return R_new_altrep(purgefold::cache_class, contents, R_NilValue); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_cached(SEXP cache) {
  const bool is_cache = R_altrep_inherits(cache, purgefold::cache_class) == TRUE;
  return is_cache ? R_altrep_data1(cache) : R_NilValue;
}

// A vector of the same rows whose expansion leaves `vector` compact.
// [[Rcpp::export(rng = false)]]
SEXP cpp_fresh(SEXP vector) {
  return purgefold::find_derivation(vector) ? Rf_shallow_duplicate(vector) : vector;
}

// The first of `vectors`, from 1, that holds anything but numbers of rows up to `size`; else 0.
// [[Rcpp::export(rng = false)]]
int cpp_first_invalid(SEXP vectors, int size) {
  using purgefold::Row;
  std::vector<Row> buffer;
  SEXP fitting_plan = R_NilValue;
  for (int i = 0; i < Rf_length(vectors); ++i) {
    SEXP vector = purgefold::element(vectors, i);
    if (const auto derivation = purgefold::find_derivation(vector)) {
      if (derivation->plan == fitting_plan) continue;
      if (purgefold::Plan(derivation->plan).timeline().size() <= size) {
        fitting_plan = derivation->plan;
        continue;
      }
    }
    if ((TYPEOF(vector) != INTSXP && TYPEOF(vector) != REALSXP) || Rf_isObject(vector) == TRUE) {
      return i + 1;
    }
    // Anything below 1 wraps around to the top.
    std::uint32_t highest = 0;
    for (const Row number : purgefold::row_numbers(vector, buffer)) {
      highest = std::max(highest, static_cast<std::uint32_t>(number) - 1);
    }
    if (highest >= static_cast<std::uint32_t>(size)) return i + 1;
  }
  return 0;
}

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector cpp_are_derived(const Rcpp::List& vectors) {
  Rcpp::LogicalVector result(vectors.size());
  for (R_xlen_t i = 0; i < vectors.size(); ++i) {
    result[i] = static_cast<int>(purgefold::find_derivation(VECTOR_ELT(vectors, i)).has_value());
  }
  return result;
}
