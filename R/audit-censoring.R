# What an audit says of labels that the outcome ends: which rows were cut or skipped, and whether
# anything can still show a model the follow-up that was cut off.

# A horizon says that every outcome is known after a fixed time, but follow-up may go on past it.
check_survival_labels <- function(set, call) {
  workflow <- set$workflow$workflow
  is_survival <- isTRUE(set$outcome$is_survival) ||
    (!is.null(workflow) && workflows::extract_spec_parsnip(workflow)$mode == "censored regression")
  if (is_survival && can_judge(set$timeline) && !has_end_column(set$timeline$labels)) {
    stop_input(
      "A {.arg horizon} or a purge cannot show that a survival outcome is free of leakage, since
       follow-up may run past it.",
      i = "Give {.arg evaluation_times}: when each row's follow-up ends.",
      i = "Make the folds with {.arg censor} too, to keep the rows that are still being followed.",
      call = call
    )
  }
}

# Sentences on how uncut follow-up can reach a model. NULL if the set does not censor.
uncut_follow_up <- function(set) {
  censor <- set$provenance$censor
  if (!is_censoring(censor)) {
    return(NULL)
  }
  cut <- cut_columns(censor)
  saved <- set$workflow
  copies <- follow_up_copies(set)
  outcomes <- if (!is.null(set$outcome)) set$outcome$reads %||% set$outcome$source
  if (!is.null(saved$workflow)) {
    outcomes <- c(outcomes, workflow_outcomes(saved$workflow, set$data))
    is_used <- function(column) predicts_from(saved, set$data, column)
    predictors <- Filter(is_used, c(censor$columns, copies))
    copies <- NULL
  } else {
    predictors <- NULL
  }
  sentence <- function(text, columns) if (length(columns) > 0) sprintf(text, quoted_names(columns))
  as.character(c(
    sentence("The outcome reads %s, which `censor` does not cut.", setdiff(outcomes, cut)),
    sentence("The follow-up, %s, is among the predictors.", predictors),
    sentence("The data holds uncut follow-up in %s. Drop that before you split.", copies)
  ))
}

# The columns that are not cut, but hold a survival outcome, or the follow-up time, the status or
# the label's end in any unit or coding.
follow_up_copies <- function(set) {
  censor <- set$provenance$censor
  data <- set$data
  labels <- set$plan$timeline$labels
  follow_up <- read_follow_up(data, censor$columns, NULL)
  rank <- function(x) vctrs::vec_rank(x, ties = "dense")
  times <- lapply(given_times(labels), function(times) rank(comparable_times(times)))
  # Any column in time order would look like ends that come in the order of the starts.
  orders <- c(list(rank(follow_up$time)), if (!identical(times$ends, times$starts)) times["ends"])
  orders <- Filter(function(ranks) max(ranks) > 2, orders)
  statuses <- value_codes(follow_up$status)
  # A time that was rounded to whole months has fewer values, but still rises with the follow-up.
  by_time <- order(follow_up$time)
  is_rounded_time <- function(ranks) {
    max(ranks) > 2 &&
      !is.unsorted(ranks[by_time]) &&
      all(diff(ranks[by_time])[diff(follow_up$time[by_time]) == 0] == 0)
  }
  is_copy <- function(column) {
    if (!can_checksum(column) || !is.null(dim(column))) {
      return(FALSE)
    }
    (attr(statuses, "n") == 2 && identical(value_codes(column), statuses)) ||
      any(vapply(orders, identical, NA, rank(column))) ||
      is_rounded_time(rank(column))
  }
  found <- c(survival_columns(data), names(Filter(is_copy, as.list(data))), end_columns(set))
  setdiff(found, c(cut_columns(censor), set$binding$sources$prediction_times$reads))
}

# Lines for the verdict, with counts over all the folds of these labelled sets. `audit` has their
# rows.
describe_follow_up <- function(sets, audit, call) {
  total <- function(count) sum(vapply(sets, function(set) sum(as.double(count(set, call))), 1))
  over <- if (nrow(audit) > 1) paste(" over", count_of(nrow(audit), "fold"))
  line <- function(count, noun, text) if (count > 0) paste0(count_of(count, noun), over, text)
  columns <- unlist(lapply(sets, function(set) cut_columns(set$provenance$censor)))
  c(
    Censored = if (length(columns) > 0) {
      rows <- count_of(total(count_cut_rows), "training row")
      paste0(rows, over, ", cut in ", quoted_names(unique(columns)))
    },
    Skipped = line(total(count_skipped_rows), "row", ", purged while later ones were kept"),
    Open = line(total(count_open_tests), "test label", ", with no end yet")
  )
}

# A row is cut if it would overlap a test label otherwise, and does not once it is.
count_cut_rows <- function(set, call) {
  if (!is_censoring(set$provenance$censor)) {
    return(0)
  }
  overlapping <- function(timeline) {
    measure_folds(timeline, set$train, set$test, NULL, call)$overlapping
  }
  overlapping(with_cutoffs(set$plan$timeline, FALSE, call)) - overlapping(set$plan$timeline)
}

count_skipped_rows <- function(set, call) {
  can_skip <- !is.null(set$data) && !is.null(set$plan) && has_end_column(set$plan$timeline$labels)
  if (can_skip) count_skipped(set$plan, set$numbers, call) else 0
}

count_open_tests <- function(set, call) {
  labels <- set$timeline$labels
  open <- if (has_end_column(labels) && is.double(labels$horizon$ends)) {
    row_numbers(labels, open_places(labels$horizon$ends, labels))
  }
  if (length(open) == 0) {
    return(0)
  }
  is_open <- replace(logical(labels$n), open, TRUE)
  vapply(set$test, function(rows) sum(is_open[fresh_rows(rows)]), 1)
}
