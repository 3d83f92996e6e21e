# The schemes of the splitters that train only on the past.

holdout_scheme <- function(design, timeline, needs_test, call) {
  n <- timeline$labels$n
  span <- design$spans$test_size
  begin <- if (is.null(span)) {
    rows_before(timeline, read_test_start(design$test_start, timeline$labels$type, call))
  } else {
    holdout_begin(span, timeline, call)
  }
  if (begin == n && (needs_test || is.null(span))) {
    stop_input(
      "{.arg test_size} leaves no test rows.",
      i = "The last prediction time is {format(start_times(timeline$labels, n))}.",
      call = call
    )
  }
  window_scheme(begin, n)
}

holdout_begin <- function(span, timeline, call) {
  labels <- timeline$labels
  if (!is_counted(span)) {
    check_span_fits(span, labels$type, "test_size", call)
    before <- shift_times(stored_starts(labels, labels$n), span, labels$type, call, -1)
    return(rows_before(timeline, before, TRUE))
  }
  bars <- window_bars(span, timeline, "test_size", call, rounded = TRUE)
  if (bars > timeline$bars) {
    stop_input(
      "{.arg test_size} is {count_of(bars, 'bar')}, but the data has {big_number(timeline$bars)}.",
      call = call
    )
  }
  rows_in_bars(timeline, timeline$bars - bars)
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
  gather_times(start$values, 1L)
}

walk_scheme <- function(design, timeline, call) {
  if (is_counted(design$spans$test)) {
    counted_windows(design, timeline, call)
  } else {
    timed_windows(design, timeline, call)
  }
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

counted_windows <- function(design, timeline, call) {
  spans <- design$spans
  window <- design$window
  n_splits <- design$n_splits
  bars <- Map(function(span, arg) window_bars(span, timeline, arg, call), spans, names(spans))
  if (window == "rolling" && timeline$margins$purge$bars >= bars$train) {
    stop_input(
      "{.arg purge} must be less than {.arg train}, or it empties every rolling window.",
      i = 'Use {.code window = "refill"} to count {.arg train} after the purge.',
      call = call
    )
  }
  last <- timeline$bars - if (design$partial && is.null(n_splits)) 1 else bars$test
  if (is.null(n_splits)) {
    count <- (last - bars$train) %/% bars$step + 1
    first <- bars$train
  } else {
    count <- min(n_splits, (last - 1) %/% bars$step + 1)
    first <- last - (count - 1) * bars$step
  }
  check_window_count(count, n_splits, timeline, call)
  starts <- first + bars$step * (seq_len(count) - 1)
  edges <- function(bar) rows_in_bars(timeline, bar)
  scheme <- window_scheme(edges(starts), edges(starts + bars$test))
  if (window == "rolling") {
    scheme$train_begins <- edges(starts - bars$train)
  }
  if (window == "refill") {
    scheme$train_begins <- refill_edges(new_plan(timeline, scheme), bars$train, call)
  }
  scheme
}

timed_windows <- function(design, timeline, call) {
  spans <- design$spans
  window <- design$window
  n_splits <- design$n_splits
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
  begins <- rows_before(timeline, starts)
  ends <- rows_before(timeline, ends)
  kept <- utils::tail(which(begins > 0 & ends > begins), n_splits %||% Inf)
  check_window_count(length(kept), n_splits, timeline, call)

  scheme <- window_scheme(begins[kept], ends[kept])
  if (window != "expanding") {
    is_refill <- window == "refill"
    from <- starts[kept]
    if (is_refill) {
      from <- stored_starts(timeline$labels, refill_edges(new_plan(timeline, scheme), 1, call) + 1L)
    }
    scheme$train_begins <- rows_before(timeline, shift(from, spans$train, -1), is_refill)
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
    # The engine errs towards listing a window: rounding can add an empty one on either side of a
    # window that holds rows. So three times as many steps as are wanted are always enough. A
    # calendar `test` counts as its longest, which can add any number, so then all are listed.
    is_exact <- !is.null(n_splits) && !is_calendar(spans$test, type)
    steps <- occupied_steps(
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
    return(steps)
  }
  ends <- stored_starts(timeline$labels, c(1, timeline$labels$n))
  days <- (bare(as_instants(ends, type)) - bare(as_instants(origin, type))) / 86400
  shortest <- 28 * spans$step$months + spans$step$days + spans$step$seconds / 86400
  first <- if (is.null(n_splits)) 0 else floor(days[[1]] / shortest) - 1
  last <- ceiling(days[[2]] / shortest) + 1
  check_fold_limit((last - first) / 4, "Use a longer {.arg step}.", call)
  seq(first, max(first, last))
}
