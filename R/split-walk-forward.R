#' Walk forward through time
#'
#' Tests on one window after another, and trains only on earlier rows whose labels end before it.
#' The first test window starts after `train`, or at `test_start`, and each next one `step` later.
#' `test` and `step` are both counted (bars or shares) or both timed. `train` may be either.
#'
#' Timed windows start at the first boundary of `test`'s unit (day, ISO week, month, quarter, year)
#' that has `train` before it. Elapsed time and `I()` have no boundary. A lubridate period keeps
#' weeks as days, so write `"1 week"` to start on Mondays. A timed window that holds no rows is
#' skipped.
#'
#' A window that the end of the data cuts short is dropped, unless `partial`. A gap that is ordinary
#' for these times costs no window at either end: a night, a weekend and a holiday where the bars
#' pause for those, or else the usual time from one bar to the next. A window shorter than a week
#' must end as nine in ten earlier ones did.
#'
#' @inheritParams purged_kfold
#' @param train The training window, a [span][purgefold-rules] above zero. It may be `NULL` for an
#'   expanding window with `n_splits` or `test_start`.
#' @param test The test window, a span above zero.
#' @param step The span by which windows move. The default is `test`.
#' @param window Which rows that survive the purge to train on: those in the last `train` before
#'   the test window (`"rolling"`), all of them (`"expanding"`), or the last `train` of them
#'   (`"refill"`).
#' @param n_splits A whole number of windows, or `NULL` for as many as fit. They are the last ones,
#'   or the first from `test_start`. Early windows may then have less than `train`.
#' @param partial `TRUE` keeps test windows that the end of the data cuts short.
#' @param test_start The time at which the first test window starts, or `NULL`. It may be of another
#'   class than the times: a date is the start of that day in their zone.
#' @param groups Each row's group, such as its patient, given like `prediction_times`. The training
#'   rows of every tested group are then removed too.
#' @inherit purged_kfold return
#' @family splitters
#' @export
#' @examples
#' walk_forward(100, train = 50, test = 10, horizon = 3)
#'
#' # Refit each quarter on the last three years.
#' folds <- walk_forward(
#'   stock_panel(),
#'   train = "3 years", test = "1 quarter",
#'   prediction_times = date, evaluation_times = label_end
#' )
#' head(fold_ranges(folds))
walk_forward <- function(
  data,
  train = NULL,
  test,
  step = NULL,
  purge = NULL,
  ...,
  test_start = NULL,
  groups = NULL,
  window = c("rolling", "expanding", "refill"),
  n_splits = NULL,
  partial = FALSE,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL,
  censor = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("data", call)
  window <- match_choice(window, c("rolling", "expanding", "refill"), "window", call)
  check_flag(partial, "partial", call)
  if (!is.null(n_splits)) {
    check_count(n_splits, "n_splits", call)
    check_fold_limit(n_splits, "Use a smaller {.arg n_splits}.", call)
  }
  request <- request_from_arguments(call)
  needs_train <- window != "expanding" || (is.null(n_splits) && is.null(test_start))
  lacking <- c(if (is.null(train) && needs_train) "train", if (missing(test)) "test")
  if (length(lacking) > 0) {
    stop_incomplete_call(data, request, call, lacking)
  }
  spans <- window_spans(train, test, step, call)
  design <- new_design(
    "walk",
    sprintf("Walk-forward, %s window", window),
    way_out = "Use a longer {.arg train} or an expanding window, or a shorter purge or label.",
    n_splits = n_splits,
    spans = spans,
    window = window,
    partial = partial,
    test_start = test_start
  )
  split_data(data, request, design, call)
}

window_spans <- function(train, test, step, call) {
  spans <- list(train = train, test = test, step = step %||% test)
  if (is.null(train)) {
    spans$train <- NULL
  }
  for (arg in names(spans)) {
    spans[[arg]] <- parse_span(spans[[arg]], arg, call)
    if (spans[[arg]]$amount == 0) stop_input("{.arg {arg}} must be above zero.", call = call)
  }
  counted <- vapply(spans[c("test", "step")], is_counted, NA)
  if (counted[[1]] != counted[[2]]) {
    stop_input(
      "{.arg test} and {.arg step} must be both counted or both timed.",
      x = "In bars: {.arg {names(counted)[counted]}}. In time: {.arg {names(counted)[!counted]}}.",
      call = call
    )
  }
  spans
}
