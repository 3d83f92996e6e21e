#ifndef PURGEFOLD_INDEX_VECTOR_H
#define PURGEFOLD_INDEX_VECTOR_H

#include <optional>

#include "plan.h"

namespace purgefold {

// Where an index vector's rows come from.
struct Derivation {
  SEXP plan;
  Row fold;
  Side side;
};

// An integer vector of `size` rows that are derived when R first reads one.
SEXP new_index_vector(const Derivation& derivation, Row size);

// Nothing for any other vector, or for one that was expanded, since R may have written to it.
std::optional<Derivation> find_derivation(SEXP vector);

// The values of any numeric vector: in place if they are in memory as integers, else in `buffer`.
// A value that is no row number becomes 0.
View<Row> row_numbers(SEXP vector, std::vector<Row>& buffer);

}  // namespace purgefold

#endif
