# Which values differ between the baseline, which is `make`'s result for the whole data, and its
# result for altered data.

# Shares of a column's spread. The first only allows for rounding; the second also decides when an
# exponential mean has faded.
tolerances <- c(ahead = 1e-9, back = 1e-5)

# Where each row of the baseline is in `result`, or NA.
find_rows <- function(state, result) {
  before <- state$made[state$keys]
  after <- plain_frame(result, state$keys)
  # Most code returns its rows in the same order each time, which needs no hashing.
  is_alike <- identical(lapply(before, attributes), lapply(after, attributes))
  (if (is_alike) match_in_order(before, after)) %||% match_by(before, after, state$keys)
}

# Where each row of `x` is in `table`, by the columns `names`. Values of unlike types never match.
match_by <- function(x, table, names) {
  tryCatch(
    vctrs::vec_match(plain_frame(x, names), plain_frame(table, names)),
    vctrs_error = function(error) rep(NA_integer_, nrow(x))
  )
}

# The baseline's rows, among the `pairs`, at which column `j` differs in `result`. NULL if nothing
# could be compared.
moved_in <- function(state, j, result, pairs, direction = "ahead") {
  name <- state$columns$name[[j]]
  after <- .subset2(result, name)
  if (!is.null(after) && length(pairs) > 0) {
    tolerance <- tolerances[[direction]] * state$columns$spread[[j]]
    moved_rows(state$made[[name]], after, pairs, tolerance)
  }
}

moved_rows <- function(before, after, pairs, tolerance = 0) {
  if (NCOL(before) > 1 && NCOL(before) == NCOL(after)) {
    column <- function(x, j) if (is.data.frame(x)) x[[j]] else x[, j]
    compare <- function(j) moved_rows(column(before, j), column(after, j), pairs, tolerance)
    return(unique(unlist(lapply(seq_len(NCOL(before)), compare))))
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
    return(moved_numbers(before, after, pairs, tolerance))
  }
  rows <- sequence(pairs[3, ], pairs[1, ])
  before <- vctrs::vec_slice(before, rows)
  after <- vctrs::vec_slice(after, sequence(pairs[3, ], pairs[2, ]))
  is_same <- tryCatch(
    vctrs::vec_equal(before, after, na_equal = TRUE),
    vctrs_error = function(error) is_missing(before) & is_missing(after)
  )
  rows[!is_same]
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

# Enough values of a long column to tell what kind it is.
some_values <- function(x, most = 2000) {
  vctrs::vec_slice(x, evenly_spaced(vctrs::vec_size(x), most))
}

is_empty_column <- function(x) all(is_missing(some_values(x))) && all(is_missing(x))

is_whole <- function(x) is.integer(x) || all(x == trunc(x), na.rm = TRUE)

is_discrete <- function(x) {
  is.null(dim(x)) &&
    (is.character(x) || is.factor(x) || is.logical(x) || (is_plain_number(x) && is_whole(x)))
}

# A typical difference between a column's values, which outliers do not inflate.
spread_of <- function(x) {
  x <- comparable(x)
  if (!is.double(x) || is.object(x)) {
    return(0)
  }
  x <- some_values(x, 1e4)
  x <- unique(x[is.finite(x)])
  if (length(x) > 1) stats::mad(x, constant = 1) else 0
}

# The rows of each of the three rarest values of a column that has few, or else those that lack the
# value that most rows have.
rare_rows <- function(x, with_missing = TRUE) {
  counts <- vctrs::vec_count(some_values(x))$count
  if (length(counts) > 20 && counts[[1]] <= sum(counts) / 2) {
    return(NULL)
  }
  groups <- vctrs::vec_group_id(x)
  groups[!with_missing & is_missing(x)] <- NA
  counts <- tabulate(groups)
  if (length(counts) > 20) {
    return(if (max(counts) > sum(counts) / 2) list(which(groups != which.max(counts))))
  }
  rarest <- setdiff(order(counts), c(which.max(counts), which(counts == 0)))
  lapply(utils::head(rarest, 3), function(group) which(groups == group))
}
