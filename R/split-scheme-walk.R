# The schemes that walk forward.

walk_scheme <- function(design, timeline, call) {
  spans <- design$spans
  for (arg in names(spans)) {
    if (is_counted(spans[[arg]])) {
      spans[[arg]] <- new_span("bars", window_bars(spans[[arg]], timeline, arg, call))
    } else {
      check_span_fits(spans[[arg]], timeline$labels, arg, call)
    }
  }
  design$spans <- spans
  start <- if (!is.null(design$test_start)) {
    read_cutoff(design$test_start, timeline$labels$type, "test_start", call)
  }
  if (!is.null(start) && rows_before(timeline, start) %in% c(0, timeline$labels$n)) {
    stop_input(
      "{.arg test_start} must leave rows on both sides.",
      i = "The prediction times run from {time_range(timeline$labels)}.",
      call = call
    )
  }
  find_windows <- if (is_counted(spans$test)) counted_windows else timed_windows
  windows <- find_windows(design, start, timeline, call)
  scheme <- window_scheme(windows$begins, windows$ends)
  if (design$window != "expanding") {
    scheme$train_begins <- train_edges(design, scheme, windows$starts, timeline, call)
  }
  scheme
}

# The edge at which each fold's training window begins. `starts` are the test windows' times.
train_edges <- function(design, scheme, starts, timeline, call) {
  train <- design$spans$train
  is_refill <- design$window == "refill"
  if (is_refill) {
    edges <- refill_edges(
      new_plan(timeline, scheme),
      if (is_counted(train)) train$amount else 1,
      call
    )
    if (is_counted(train)) {
      return(edges)
    }
    starts <- stored_starts(timeline$labels, edges + 1L)
  }
  if (!is_counted(train)) {
    return(rows_before(timeline, shift_on(timeline, starts, train, call, -1), or_at = is_refill))
  }
  if (timeline$margins$purge$bars >= train$amount) {
    stop_input(
      "{.arg purge} must be less than {.arg train}, or it empties every rolling window.",
      i = 'Use {.code window = "refill"} to count {.arg train} after the purge.',
      call = call
    )
  }
  rows_in_bars(timeline, bars_before(timeline, scheme$test_begins) - train$amount)
}

# How many bars are wholly before each edge.
bars_before <- function(timeline, edges) {
  n <- timeline$labels$n
  bar_of(timeline, pmin(edges + 1L, n)) - (edges < n)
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
      i = if (is.null(n_splits)) {
        "{.code partial = TRUE} keeps a window that the data's end cuts short."
      },
      call = call
    )
  }
}

# This and `timed_windows()` give the edges at which each test window `begins` and `ends`, and the
# stored time at which it `starts`. `start` is the stored time of `test_start`, or NULL.
counted_windows <- function(design, start, timeline, call) {
  spans <- design$spans
  step <- spans$step$amount
  n_splits <- design$n_splits
  ends_at_last_bar <- !is.null(n_splits) && is.null(start)
  last <- timeline$bars - if (design$partial && !ends_at_last_bar) 1 else spans$test$amount
  if (ends_at_last_bar) {
    count <- min(n_splits, (last - 1) %/% step + 1)
    first <- last - (count - 1) * step
  } else {
    first <- if (is.null(start) && is_counted(spans$train)) {
      spans$train$amount
    } else {
      start <- start %||% shift_on(timeline, stored_starts(timeline$labels, 1), spans$train, call)
      bars_before(timeline, rows_before(timeline, start))
    }
    count <- min(n_splits, (last - first) %/% step + 1)
  }
  check_window_count(count, n_splits, timeline, call)
  bars <- first + step * (seq_len(count) - 1)
  begins <- rows_in_bars(timeline, bars)
  ends <- rows_in_bars(timeline, bars + spans$test$amount)
  list(begins = begins, ends = ends, starts = stored_starts(timeline$labels, begins + 1L))
}

timed_windows <- function(design, start, timeline, call) {
  spans <- design$spans
  n_splits <- design$n_splits
  origin <- start %||% first_window_start(spans, timeline, call)
  steps <- window_steps(origin, spans, if (is.null(start)) n_splits, timeline, call)
  starts <- window_starts(origin, steps, spans, timeline, call)
  stops <- if (identical(spans$step, spans$test)) {
    window_starts(origin, steps + 1, spans, timeline, call)
  } else {
    shift_on(timeline, starts, spans$test, call)
  }
  begins <- rows_before(timeline, starts)
  ends <- rows_before(timeline, stops)
  kept <- which(begins > 0 & ends > begins)
  if (!design$partial) {
    kept <- kept[!is_cut_short(stops[kept], spans$test, timeline)]
  }
  kept <- (if (is.null(start)) utils::tail else utils::head)(kept, n_splits %||% Inf)
  check_window_count(length(kept), n_splits, timeline, call)
  list(begins = begins[kept], ends = ends[kept], starts = starts[kept])
}

# The first start of a day, week, month or other unit of `test` that has `train` before it. A start
# that lacks only a normal pause, such as a weekend, is near enough.
first_window_start <- function(spans, timeline, call) {
  labels <- timeline$labels
  type <- labels$type
  train <- spans[["train"]]
  time <- stored_starts(labels, 1)
  is_excused <- function(lack) FALSE
  if (!is.null(train) && is_counted(train)) {
    edge <- min(rows_in_bars(timeline, train$amount), labels$n - 1L)
    if (train$amount >= timeline$bars) {
      check_window_count(0, NULL, timeline, call)
    }
    time <- stored_starts(labels, edge + 1L)
    is_excused <- function(lack) lack < time_between(stored_starts(labels, edge), time, type)
  } else if (!is.null(train)) {
    time <- shift_on(timeline, time, train, call)
    is_excused <- function(lack) begins_ordinarily(lack, timeline)
  }
  earlier <- last_boundary(time, spans$test$boundary, type)
  lack <- time_between(earlier, time, type)
  if (lack == 0 || is_excused(lack)) earlier else next_boundary(time, spans$test$boundary, type)
}

window_starts <- function(origin, steps, spans, timeline, call) {
  type <- timeline$labels$type
  starts <- shift_on(timeline, origin, spans$step, call, steps)
  is_daily <- !is.null(spans$test$boundary) && !is.null(spans$step$boundary)
  if (!is_daily || type$kind != "datetime" || length(starts) == 0) {
    return(starts)
  }
  # An origin on a day whose midnight was skipped must not make every window start late.
  if (last_boundary(origin, "day", type) == origin) last_boundary(starts, "day", type) else starts
}

# The windows that may hold a row, each as its number of steps from the `origin`.
window_steps <- function(origin, spans, n_splits, timeline, call) {
  type <- timeline$labels$type
  length_of <- function(span) bare(span_length(span, type))
  if (!is_calendar(spans$step, type)) {
    # The engine errs towards listing a window: rounding can add an empty one on either side of a
    # window that holds rows. So three times as many steps as are wanted are always enough. A
    # calendar `test` counts as its longest, which can add any number, so then all are listed.
    # The windows that the end of the data cuts short come on top.
    is_exact <- !is.null(n_splits) && !is_calendar(spans$test, type)
    overlap <- as.double(span_length(spans$test, type)) / as.double(span_length(spans$step, type))
    steps <- occupied_steps(
      timeline,
      origin,
      length_of(spans$step),
      length_of(spans$test),
      first = if (is.null(n_splits)) 0 else -Inf,
      most = 3 * min(if (is_exact) n_splits + ceiling(overlap), max_folds) + 3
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
