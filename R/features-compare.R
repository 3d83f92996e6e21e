# Which values differ between two runs of the user's code.

# Shares of a column's spread. The first only allows for rounding; the second also decides when an
# exponential mean has faded.
ahead_tolerance <- 1e-9
back_tolerance <- 1e-5

# Rows of the baseline, the same rows in another run, and how far each is from the altered bars.
new_row_pairs <- function(before, after, distance) {
  list(before = before, after = after, distance = distance)
}

# For each made column, which pair is the furthest to have moved: 0 for none, NA if `result` lacks
# the column.
compare_columns <- function(subject, result, pairs, tolerance) {
  columns <- subject$columns
  compare <- function(name, spread) {
    after <- .subset2(result, name)
    if (is.null(after)) {
      return(NA_integer_)
    }
    before <- subject$made[[name]]
    furthest_moved(before, after, pairs$before, pairs$after, pairs$distance, tolerance * spread)
  }
  as.integer(unlist(Map(compare, columns$name, columns$spread)))
}

furthest_moved <- function(before, after, before_rows, after_rows, distances, tolerance) {
  if (NCOL(before) > 1 && NCOL(before) == NCOL(after)) {
    found <- vapply(
      seq_len(NCOL(before)),
      function(j) {
        part <- function(x) if (is.data.frame(x)) x[[j]] else x[, j]
        furthest_moved(part(before), part(after), before_rows, after_rows, distances, tolerance)
      },
      1L
    )
    return(c(found[found > 0][which.max(distances[found])], 0L)[[1]])
  }
  # Levels may differ with the rows, where the values do not.
  if (!identical(levels(before), levels(after))) {
    before <- as.character(before)
    after <- as.character(after)
  }
  before <- comparable(before)
  after <- comparable(after)
  is_bare <- function(x) (is.numeric(x) || is.logical(x)) && !is.object(x) && NCOL(x) == 1
  if (is_bare(before) && is_bare(after)) {
    return(furthest_number_moved(before, after, before_rows, after_rows, distances, tolerance))
  }
  before <- vctrs::vec_slice(before, before_rows)
  after <- vctrs::vec_slice(after, after_rows)
  is_same <- tryCatch(
    vctrs::vec_equal(before, after, na_equal = TRUE),
    vctrs_error = function(error) is_missing(before) & is_missing(after)
  )
  moved <- which(!is_same)
  c(moved[which.max(distances[moved])], 0L)[[1]]
}

# Numbers lose their class, except those whose bits or units need it.
comparable <- function(x) {
  if (inherits(x, "difftime")) {
    as.double(x, units = "secs")
  } else if (inherits(x, "integer64") || !is.atomic(x) || isS4(x)) {
    x
  } else {
    unclass(x)
  }
}

is_missing <- function(x) vctrs::vec_detect_missing(x)
