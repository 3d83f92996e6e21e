# The outcome in each fold's training, test and removed rows.

describe_outcome <- function(outcome) {
  if (is.null(outcome$event)) {
    return(paste("the mean of", quoted_names(outcome$source)))
  }
  if (outcome$is_survival) {
    return(paste("an event is a row whose", quoted_names(outcome$source), "is not censored"))
  }
  paste("an event is a row where", quoted_names(outcome$source), "is", shorten(outcome$event))
}

# The audit's columns about a labelled set's outcome.
outcome_columns <- function(set) {
  outcome <- set$outcome
  removed_rows <- removed_rows_of(set)
  # A training row that is cut has had no event.
  censor <- set$provenance$censor
  is_status <- is_censoring(censor) && identical(outcome$source, censor$columns[2])
  is_cut <- is_status || (outcome$is_survival && is_censoring(censor))
  no_event <- if (is_status) censor$no_event else 0
  measure <- function(i) {
    train <- fresh_rows(set$train[[i]])
    test <- fresh_rows(set$test[[i]])
    values <- lapply(list(train, test, removed_rows(i, train, test)), function(rows) {
      outcome$values[rows]
    })
    if (is_cut) {
      values[[1]][find_cuts(set$plan$timeline, train, test, NULL)$positions] <- no_event
    }
    values <- lapply(values, function(values) values[!is.na(values)])
    classes <- outcome$classes[test]
    c(vapply(values, sum, 1), lengths(values), length(unique(classes[!is.na(classes)])))
  }
  measures <- do.call(rbind, map_with_progress(seq_along(set$id), measure, "Reading outcomes"))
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
removed_rows_of <- function(set) {
  if (is.null(set$plan)) {
    return(function(i, train, test) which(tabulate(c(train, test), set$n) == 0))
  }
  runs <- fold_runs(set$plan, resolves = FALSE)
  runs <- vctrs::vec_slice(runs, runs$set == "candidates")
  lines <- split(seq_len(nrow(runs)), factor(runs$fold, seq_len(set$plan$scheme$size)))
  function(i, train, test) {
    own <- lines[[set$numbers[[i]]]]
    places <- sequence(runs$end[own] - runs$begin[own], runs$begin[own] + 1L)
    rows <- row_numbers(set$plan$timeline$labels, places)
    rows[tabulate(c(train, test), set$n)[rows] == 0]
  }
}
