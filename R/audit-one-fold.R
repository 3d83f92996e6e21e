#' Purge, embargo or measure one fold
#'
#' The [rules][purgefold-rules] that the splitters follow, for row numbers of your own.
#' `apply_purge()` drops the training rows that overlap a test row, and
#' `compute_overlap_fraction()` gives their share. `apply_embargo()` drops those in a test row's
#' embargo, and does not purge: its `purge` only says where the embargo starts.
#'
#' @param train,test Row numbers, in any order. Repeated rows count as often as they are given.
#' @param prediction_times,evaluation_times [Times][purgefold-rules] for all rows.
#' @param embargo A [span][purgefold-rules] after each test row.
#' @param purge A [span][purgefold-rules] to purge beyond the labels' ends.
#' @param embargo_from `"purge"` starts the embargo where the purge ends, and `"test"` at the test
#'   rows.
#' @inheritParams purged_kfold
#' @returns `apply_purge()` and `apply_embargo()` return the remaining training rows, ascending.
#'   `compute_overlap_fraction()` returns a number from 0 to 1, which is 0 for an empty set.
#' @family audits
#' @export
#' @examples
#' starts <- as.Date("2024-01-01") + 0:11
#' ends <- starts + 3
#' train <- c(1:3, 6:12)
#' compute_overlap_fraction(train, 4:5, starts, ends)
#'
#' train <- apply_purge(train, 4:5, starts, ends)
#' train
#' apply_embargo(train, 4:5, starts, ends, embargo = 2)
apply_purge <- function(train, test, prediction_times, evaluation_times, ..., purge = 0) {
  call <- current_env()
  check_no_dots(..., call = call)
  margins <- new_request(purge = purge, call = call)
  timeline <- one_fold_timeline(train, test, prediction_times, evaluation_times, margins, call)
  survivors(timeline, train, test, of_embargo = FALSE, call)
}

#' @rdname apply_purge
#' @export
apply_embargo <- function(
  train,
  test,
  prediction_times,
  evaluation_times,
  embargo,
  ...,
  purge = 0,
  embargo_from = c("purge", "test")
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("embargo", call)
  parse_span(embargo, "embargo", call)
  margins <- new_request(purge = purge, embargo = embargo, embargo_from = embargo_from, call = call)
  timeline <- one_fold_timeline(train, test, prediction_times, evaluation_times, margins, call)
  survivors(timeline, train, test, of_embargo = TRUE, call)
}

#' @rdname apply_purge
#' @export
compute_overlap_fraction <- function(
  train,
  test,
  prediction_times,
  evaluation_times,
  ...,
  purge = 0
) {
  call <- current_env()
  check_no_dots(..., call = call)
  margins <- new_request(purge = purge, call = call)
  timeline <- one_fold_timeline(train, test, prediction_times, evaluation_times, margins, call)
  count_overlapping(timeline, train, test, call) / max(length(train), 1)
}

# The arguments of the functions that take one fold's rows.

one_fold_timeline <- function(train, test, prediction_times, evaluation_times, margins, call) {
  check_given(c("train", "test", "prediction_times", "evaluation_times"), call)
  read <- function(times, arg) {
    if (length(times) == 0) {
      stop_input("{.arg {arg}} must have a time for each row.", call = call)
    }
    read_times(times, arg, call)
  }
  starts <- read(prediction_times, "prediction_times")
  n <- length(starts$values)
  timeline <- build_timeline(n, starts, read(evaluation_times, "evaluation_times"), call = call)
  check_one_fold(train, test, n, call)
  check_shares(timeline, margins, call)
  with_margins(timeline, margins, call)
}

check_one_fold <- function(train, test, n, call) {
  check_row_numbers(list(train, test), n, function(i) c("`train`", "`test`")[[i]], call)
}
