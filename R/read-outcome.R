# The outcome in each fold's training, test and removed rows. A purge that takes mostly one kind
# of row, or a test set without events, is no leak, but it misleads as much.

# `values` are numbers to average. For classes, `classes` numbers each row's, and `values` is 1 for
# the class that is counted as the `event`.
new_outcome <- function(values, source, classes = NULL, event = NULL) {
  list(values = values, source = source, classes = classes, event = event)
}

read_outcome <- function(quosure, data, n, call) {
  x <- eval_column(quosure, data, "outcome", call)
  if (is.null(x)) {
    return(NULL)
  }
  source <- source_names(list(source_of(quosure, x, data)))[[1]]
  if (inherits(x, "Surv")) {
    x <- unclass(x)[, "status"] != 0
  }
  is_named <- is.factor(x) || is.character(x)
  if (!(is_named || is.numeric(x) || is.logical(x)) || NCOL(x) != 1 || length(dim(x)) > 2) {
    stop_input(
      "{.arg outcome} must be a column of numbers, classes or survival times, not {describe(x)}.",
      call = call
    )
  }
  check_length(x, n, "outcome", call)
  if (all(is.na(x))) {
    stop_input("{.arg outcome} has no values.", call = call)
  }
  if (is_named) {
    x <- as.character(x)
    counts <- vctrs::vec_count(x[!is.na(x)], sort = "key")
    event <- counts$key[[which.min(counts$count)]]
    return(new_outcome(as.double(x == event), source, match(x, counts$key), event))
  }
  values <- as.double(x)
  if (!all(values == 0 | values == 1, na.rm = TRUE)) {
    return(new_outcome(values, source))
  }
  new_outcome(values, source, as.integer(values), if (is.logical(x)) "TRUE" else "1")
}

slice_outcome <- function(outcome, rows) {
  if (!is.null(outcome)) {
    new_outcome(outcome$values[rows], outcome$source, outcome$classes[rows], outcome$event)
  }
}
