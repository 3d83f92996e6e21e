# Of the pairs of rows whose numbers differ between two runs of the user's code, the one at the
# greatest distance, or 0.
furthest_number_moved <- function(before, after, before_rows, after_rows, distances, tolerance) {
  with_engine(cpp_furthest_moved(before, after, before_rows, after_rows, distances, tolerance))
}
