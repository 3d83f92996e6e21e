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
