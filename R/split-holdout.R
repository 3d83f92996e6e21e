#' Hold out the end of the data
#'
#' Tests on the last bars, and trains on the earlier rows whose labels end before them.
#'
#' @inheritParams purged_kfold
#' @param test_size The test set, as a [span][purgefold-rules] that ends at the last bar, or a date
#'   as for `test_start`. `0` gives an empty test set, which a data frame does not allow.
#' @param test_start In place of `test_size`, the time at which the test set starts. It may be of
#'   another class than the times: a date is the start of that day in their zone.
#' @param groups Each row's group, such as its patient, given like `prediction_times`. The training
#'   rows of every tested group are then removed too.
#' @param gap A [span][purgefold-rules] to purge beyond the labels' ends.
#' @returns For a data frame, an `rsplit` for [rsample::training()], [rsample::testing()] and
#'   `tune::last_fit()`. Otherwise `list(train =, test =)`. See [purgefold-folds].
#' @family splitters
#' @export
#' @examples
#' train_test_split(100, test_size = 0.2, gap = 5)
#'
#' # The last ten days of 1997 are purged: their labels end in 1998.
#' stocks <- stock_panel()
#' split <- train_test_split(
#'   stocks, test_start = "1998-01-01",
#'   prediction_times = date, evaluation_times = label_end
#' )
#' range(rsample::training(split)$date)
#'
#' # A set for early stopping, purged as the split is.
#' stopping <- train_test_split(split, 0.2)
#' range(rsample::testing(stopping)$date)
train_test_split <- function(
  data,
  test_size = NULL,
  gap = NULL,
  ...,
  test_start = NULL,
  groups = NULL,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL,
  censor = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("data", call)
  request <- request_from_arguments(call, purge_arg = "gap")
  if (is.null(test_size) && is.null(test_start)) {
    stop_incomplete_call(data, request, call, "test_size")
  }
  if (!is.null(test_size) && !is.null(test_start)) {
    stop_input("Give one of {.arg test_size} and {.arg test_start}.", call = call)
  }
  is_time <- holds_times(test_size)
  design <- new_design(
    "holdout",
    "Time-ordered holdout",
    way_out = "Use a smaller {.arg test_size} or {.arg gap}.",
    spans = if (!is_time && is.null(test_start)) {
      list(test_size = parse_span(test_size, "test_size", call))
    },
    test_start = if (is_time) test_size else test_start,
    start_arg = if (is.null(test_start)) "test_size" else "test_start"
  )
  split_data(data, request, design, call)
}
