#' Walk forward through time
#'
#' Tests on one window after another, and trains only on earlier rows whose labels end before it.
#' The first test window starts after `train`, and each next one `step` later. `train`, `test` and
#' `step` are all counted (bars or shares) or all timed.
#'
#' Timed windows start at the first boundary of `test`'s unit (day, ISO week, month, quarter, year)
#' at or after the first time plus `train`. Elapsed time and `I()` have no boundary. A lubridate
#' period keeps weeks as days, so write `"1 week"` to start on Mondays. A timed window that holds
#' no rows is skipped, and the last one is always kept.
#'
#' @inheritParams purged_kfold
#' @param train The training window, a [span][purgefold-rules] above zero. It may be `NULL` for an
#'   expanding window with `n_splits`.
#' @param test The test window, a span above zero.
#' @param step The span by which windows move. The default is `test`.
#' @param window Which rows that survive the purge to train on: those in the last `train` before
#'   the test window (`"rolling"`), all of them (`"expanding"`), or the last `train` of them
#'   (`"refill"`).
#' @param n_splits A whole number of windows that end at the last bar, or `NULL` for as many as
#'   fit. With a number, early windows may have less than `train`.
#' @param partial `TRUE` keeps counted test windows that the end of the data cuts short.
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
  purge = 0,
  ...,
  window = c("rolling", "expanding", "refill"),
  n_splits = NULL,
  partial = FALSE,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("data", "test"), call)
  window <- match_choice(window, c("rolling", "expanding", "refill"), "window", call)
  check_flag(partial, "partial", call)
  if (!is.null(n_splits)) {
    check_count(n_splits, "n_splits", call)
    check_fold_limit(n_splits, "Use a smaller {.arg n_splits}.", call)
  }
  spans <- window_spans(
    train,
    test,
    step,
    needs_train = window != "expanding" || is.null(n_splits),
    call
  )
  timeline <- splitter_timeline(
    data,
    enquo(prediction_times),
    enquo(evaluation_times),
    horizon,
    call
  )
  timeline <- with_exclusion(timeline, call, purge)
  scheme <- if (is_counted(spans$test)) {
    counted_windows(spans, window, n_splits, partial, timeline, call)
  } else {
    timed_windows(spans, window, n_splits, timeline, call)
  }
  title <- sprintf("Walk-forward, %s window", window)
  way_out <- "Use a longer {.arg train} or an expanding window, or a shorter purge or label."
  dress_folds(derive_folds(timeline, scheme, title, call, spans = spans), data, call, way_out)
}

window_spans <- function(train, test, step, needs_train, call) {
  if (is.null(train) && needs_train) {
    stop_input(
      "{.arg train} is missing.",
      i = 'Only {.code window = "expanding"} with {.arg n_splits} can do without it.',
      call = call
    )
  }
  spans <- list(train = train, test = test, step = step %||% test)
  if (is.null(train)) {
    spans$train <- NULL
  }
  for (arg in names(spans)) {
    spans[[arg]] <- parse_span(spans[[arg]], arg, call)
    if (spans[[arg]]$amount == 0) stop_input("{.arg {arg}} must be above zero.", call = call)
  }
  counted <- vapply(spans, is_counted, NA)
  if (any(counted) && !all(counted)) {
    stop_input(
      "{.arg train}, {.arg test} and {.arg step} must be all counted or all timed.",
      x = "In bars: {.arg {names(spans)[counted]}}. In time: {.arg {names(spans)[!counted]}}.",
      call = call
    )
  }
  spans
}

check_window_count <- function(found, n_splits, timeline, call) {
  check_fold_limit(found, "Use a longer {.arg step}, or {.arg n_splits}.", call)
  if (found < (n_splits %||% 1)) {
    stop_input(
      if (is.null(n_splits)) {
        "No test window fits in {count_of(timeline$bars, 'bar')}."
      } else {
        "{.arg n_splits} is {big_number(n_splits)}, but the data has room for
         {big_number(max(found, 0))}."
      },
      i = "Use a shorter {.arg train}, {.arg test} or {.arg step}.",
      call = call
    )
  }
}

counted_windows <- function(spans, window, n_splits, partial, timeline, call) {
  bars <- Map(function(span, arg) window_bars(span, timeline, arg, call), spans, names(spans))
  if (window == "rolling" && timeline$labels$purge$bars >= bars$train) {
    stop_input(
      "{.arg purge} must be less than {.arg train}, or it empties every rolling window.",
      i = 'Use {.code window = "refill"} to count {.arg train} after the purge.',
      call = call
    )
  }
  last <- timeline$bars - if (partial && is.null(n_splits)) 1 else bars$test
  if (is.null(n_splits)) {
    count <- (last - bars$train) %/% bars$step + 1
    first <- bars$train
  } else {
    count <- min(n_splits, (last - 1) %/% bars$step + 1)
    first <- last - (count - 1) * bars$step
  }
  check_window_count(count, n_splits, timeline, call)
  starts <- first + bars$step * (seq_len(count) - 1)
  rows_before <- function(bar) cpp_rows_in_bars(timeline, bar)
  scheme <- window_scheme(rows_before(starts), rows_before(starts + bars$test))
  if (window == "rolling") {
    scheme$train_begins <- rows_before(starts - bars$train)
  }
  if (window == "refill") {
    scheme$train_begins <- refill_begins(timeline, scheme, bars$train, call)
  }
  scheme
}

refill_begins <- function(timeline, scheme, bars, call) {
  plan <- list(timeline = timeline, scheme = scheme)
  report <- progress_reporter("Filling windows", scheme$size, call)
  cpp_refill_begins(plan, min(bars, max_rows), report)
}

timed_windows <- function(spans, window, n_splits, timeline, call) {
  type <- timeline$labels$type
  for (arg in names(spans)) {
    check_span_fits(spans[[arg]], type, arg, call)
  }
  shift <- function(times, span, count = 1) shift_times(times, span, type, call, count)
  origin <- stored_starts(timeline$labels, 1)
  if (!is.null(spans$train)) {
    origin <- shift(origin, spans$train)
  }
  origin <- next_boundary(origin, spans$test$boundary, type)

  steps <- window_steps(origin, spans, n_splits, timeline, call)
  starts <- window_starts(origin, steps, spans, type, call)
  ends <- if (identical(spans$step, spans$test)) {
    window_starts(origin, steps + 1, spans, type, call)
  } else {
    shift(starts, spans$test)
  }
  begins <- cpp_rows_before(timeline, starts, FALSE)
  ends <- cpp_rows_before(timeline, ends, FALSE)
  kept <- utils::tail(which(begins > 0 & ends > begins), n_splits %||% Inf)
  check_window_count(length(kept), n_splits, timeline, call)

  scheme <- window_scheme(begins[kept], ends[kept])
  if (window != "expanding") {
    is_refill <- window == "refill"
    from <- starts[kept]
    if (is_refill) {
      from <- stored_starts(timeline$labels, refill_begins(timeline, scheme, 1, call) + 1L)
    }
    scheme$train_begins <- cpp_rows_before(timeline, shift(from, spans$train, -1), is_refill)
  }
  scheme
}

window_starts <- function(origin, steps, spans, type, call) {
  starts <- shift_times(origin, spans$step, type, call, steps)
  is_daily <- !is.null(spans$test$boundary) && !is.null(spans$step$boundary)
  if (!is_daily || type$kind != "datetime" || length(starts) == 0) {
    return(starts)
  }
  # An origin on a day whose midnight was skipped must not make every window start late.
  bare(timechange::time_floor(as_instants(starts, type), "day"))
}

# How many steps from the origin each window is that may hold a row.
window_steps <- function(origin, spans, n_splits, timeline, call) {
  type <- timeline$labels$type
  length_of <- function(span) bare(span_length(span, type))
  if (!is_calendar(spans$step, type)) {
    # Rounding and calendar slack make some of these empty, but never two in three.
    is_exact <- !is.null(n_splits) && !is_calendar(spans$test, type)
    steps <- cpp_occupied_steps(
      timeline,
      origin,
      length_of(spans$step),
      length_of(spans$test),
      first = if (is.null(n_splits)) 0 else -Inf,
      most = if (is_exact) 3 * n_splits + 3 else 3 * max_folds + 3
    )
    if (is.null(n_splits)) {
      check_fold_limit(length(steps) / 3, "Use a longer {.arg step}.", call)
    }
    return(rev(steps))
  }
  ends <- stored_starts(timeline$labels, c(1, timeline$labels$n))
  days <- (bare(as_instants(ends, type)) - bare(as_instants(origin, type))) / 86400
  shortest <- 28 * spans$step$months + spans$step$days + spans$step$seconds / 86400
  first <- if (is.null(n_splits)) 0 else floor(days[[1]] / shortest) - 1
  last <- ceiling(days[[2]] / shortest) + 1
  check_fold_limit((last - first) / 4, "Use a longer {.arg step}.", call)
  seq(first, max(first, last))
}
