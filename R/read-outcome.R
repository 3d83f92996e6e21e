# Reading the outcome that an audit summarises on each side of a fold.

# What the audit needs of the argument `outcome`, or NULL if it was not given.
#
# values       a number to average for each row; for classes, 1 for the `event` and 0 for the rest
# classes      for classes, a number for each row's
# source       the column or the code that gave it, as text, and `reads`, the columns that it uses
# is_survival  whether it was a `Surv`
read_outcome <- function(quosure, data, n, call) {
  x <- eval_column(quosure, data, "outcome", call)
  if (is.null(x)) {
    return(NULL)
  }
  source <- source_of(quosure, x, data)
  is_survival <- inherits(x, "Surv")
  c(
    outcome_values(if (is_survival) unclass(x)[, "status"] != 0 else x, n, call),
    list(
      source = source_names(list(source))[[1]],
      reads = if (length(source$reads) > 0) source$reads,
      is_survival = is_survival
    )
  )
}

outcome_values <- function(x, n, call) {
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
    return(list(values = as.double(x == event), classes = match(x, counts$key), event = event))
  }
  values <- as.double(x)
  if (!all(values == 0 | values == 1, na.rm = TRUE)) {
    return(list(values = values))
  }
  list(values = values, classes = as.integer(values), event = if (is.logical(x)) "TRUE" else "1")
}

slice_outcome <- function(outcome, rows) {
  if (!is.null(outcome)) {
    outcome[c("values", "classes")] <- list(outcome$values[rows], outcome$classes[rows])
  }
  outcome
}
