# Compares two runs of the user's code, `before` and `after` its data was altered.

# For frames of the same columns: where each row of `before` is in `after`, or NA. The result is
# NULL unless `after` has only rows of `before`, in the same order.
match_in_order <- function(before, after) with_engine(cpp_match_in_order(before, after))

# The rows that have a match in `rows` and a score from `least` to `most`. The result has a column
# for each stretch of them, with its first row before, its first row after, and its length.
paired_rows <- function(rows, scores, least = 1, most = max_rows) {
  with_engine(cpp_paired_rows(rows, scores, least, most))
}

# The rows among those `pairs` whose numbers differ.
moved_numbers <- function(before, after, pairs, tolerance) {
  with_engine(cpp_moved_rows(before, after, pairs, tolerance))
}
