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

describe_outcome <- function(outcome) {
  if (is.null(outcome$event)) {
    return(paste("the mean of", quoted_names(outcome$source)))
  }
  paste("an event is a row where", quoted_names(outcome$source), "is", shorten(outcome$event))
}

# The audit's columns about a judged part's outcome.
outcome_columns <- function(part) {
  outcome <- part$outcome
  removed_rows <- removed_rows_of(part)
  measure <- function(i) {
    train <- fresh_rows(part$train[[i]])
    test <- fresh_rows(part$test[[i]])
    values <- lapply(list(train, test, removed_rows(i, train, test)), function(rows) {
      values <- outcome$values[rows]
      values[!is.na(values)]
    })
    classes <- outcome$classes[test]
    c(vapply(values, sum, 1), lengths(values), length(unique(classes[!is.na(classes)])))
  }
  measures <- do.call(rbind, map_with_progress(seq_along(part$id), measure, "Reading outcomes"))
  sums <- lapply(1:3, function(j) measures[, j])
  means <- lapply(1:3, function(j) ifelse(measures[, j + 3] > 0, sums[[j]] / measures[, j + 3], NA))
  c(
    rlang::set_names(lapply(means, as.double), paste0(outcome_sides, "_outcome_mean")),
    if (!is.null(outcome$classes)) {
      c(
        rlang::set_names(lapply(sums, as.integer), paste0(outcome_sides, "_events")),
        list(test_has_one_class = measures[, 7] == 1)
      )
    }
  )
}

# A function that gives a fold's candidates which it does not train on. Of folds made elsewhere,
# every row that is not tested counts as a candidate.
removed_rows_of <- function(part) {
  if (is.null(part$plan)) {
    return(function(i, train, test) which(tabulate(c(train, test), part$n) == 0))
  }
  runs <- fold_runs(part$plan, resolves = FALSE)
  runs <- vctrs::vec_slice(runs, runs$set == "candidates")
  lines <- split(seq_len(nrow(runs)), factor(runs$fold, seq_len(part$plan$scheme$size)))
  function(i, train, test) {
    own <- lines[[part$numbers[[i]]]]
    places <- sequence(runs$end[own] - runs$begin[own], runs$begin[own] + 1L)
    rows <- row_numbers(part$plan$timeline$labels, places)
    rows[tabulate(c(train, test), part$n)[rows] == 0]
  }
}
