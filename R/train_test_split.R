#' Hold out the end of the data
#'
#' Tests on the last bars, and trains on the earlier rows whose labels end before them.
#'
#' @inheritParams purged_kfold
#' @param test_size The test set, as a [span][purgefold-rules] that ends at the last bar or as the
#'   time at which it starts. `0` gives an empty test set, which a data frame does not allow.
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
#'   stocks, "1998-01-01",
#'   prediction_times = date, evaluation_times = label_end
#' )
#' range(rsample::training(split)$date)
train_test_split <- function(
  data,
  test_size,
  gap = 0,
  ...,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("data", "test_size"), call)
  timeline <- splitter_timeline(
    data,
    enquo(prediction_times),
    enquo(evaluation_times),
    horizon,
    call
  )
  timeline <- with_exclusion(timeline, call, gap, purge_arg = "gap")
  n <- timeline$labels$n
  is_time <- inherits(test_size, setdiff(time_classes, "difftime")) || is_iso_text(test_size)
  span <- if (!is_time) parse_span(test_size, "test_size", call)
  begin <- if (is_time) {
    cpp_rows_before(timeline, read_test_start(test_size, timeline$labels$type, call), FALSE)
  } else {
    holdout_begin(span, timeline, call)
  }
  if (begin == n && (is.data.frame(data) || is_time)) {
    stop_input(
      "{.arg test_size} leaves no test rows.",
      i = "The last prediction time is {format(start_times(timeline$labels, n))}.",
      call = call
    )
  }
  folds <- derive_folds(
    timeline,
    window_scheme(begin, n),
    "Time-ordered holdout",
    call,
    spans = compact(list(test_size = span))
  )
  dress_fold(folds, data, call, "Use a smaller {.arg test_size} or {.arg gap}.")
}

holdout_begin <- function(span, timeline, call) {
  labels <- timeline$labels
  if (!is_counted(span)) {
    check_span_fits(span, labels$type, "test_size", call)
    before <- shift_times(stored_starts(labels, labels$n), span, labels$type, call, -1)
    return(cpp_rows_before(timeline, before, TRUE))
  }
  bars <- window_bars(span, timeline, "test_size", call, rounded = TRUE)
  if (bars > timeline$bars) {
    stop_input(
      "{.arg test_size} is {count_of(bars, 'bar')}, but the data has {big_number(timeline$bars)}.",
      call = call
    )
  }
  cpp_rows_in_bars(timeline, timeline$bars - bars)
}

# Text says no more than a wall-clock time, so it is read as one of the column's own.
read_test_start <- function(x, type, call) {
  has_time_of_day <- type$kind %in% c("datetime", "nanotime")
  start <- read_times(x, "test_size", call, if (type$kind == "datetime") type$zone else "UTC")
  if (length(start$values) != 1 || is.na(x)) {
    stop_input("{.arg test_size} must be one time that is not missing.", call = call)
  }
  if (is_iso_text(x) && (has_time_of_day || type$kind == "month")) {
    return(bare(from_seconds(bare(as_instants(bare(start$values), start$type)), type)))
  }
  check_same_kind(start, type, "test_size", call)
  cpp_gather(start$values, 1L)
}
