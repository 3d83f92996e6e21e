# The scheme that tests the end of the data.

holdout_scheme <- function(design, timeline, needs_test, call) {
  n <- timeline$labels$n
  span <- design$spans[["test_size"]]
  begin <- if (is.null(span)) {
    rows_before(
      timeline,
      read_cutoff(design$test_start, timeline$labels$type, design$start_arg, call)
    )
  } else {
    holdout_begin(span, timeline, call)
  }
  if (begin < n) {
    return(window_scheme(begin, n))
  }
  if (needs_test || is.null(span)) {
    stop_input(
      "{.arg {design$start_arg}} leaves no test rows.",
      i = "The last prediction time is {format(start_times(timeline$labels, n))}.",
      call = call
    )
  }
  # With no test rows to purge by, the gap comes off the end of the data.
  if (timeline$margins$purge$is_counted) {
    stop_input(
      "With no test rows, {.arg gap} cannot count the bars of series that have holes.",
      i = 'Give a duration, such as {.code gap = "5 days"}, or a {.arg test_size} above zero.',
      call = call
    )
  }
  gap <- timeline$margins$purge$span
  end <- if (is.null(gap)) n else edge_before_last(gap, timeline, call)
  window_scheme(end, end)
}

holdout_begin <- function(span, timeline, call) {
  if (is_counted(span)) {
    span <- new_span("bars", window_bars(span, timeline, "test_size", call, rounded = TRUE))
  } else {
    check_span_fits(span, timeline$labels, "test_size", call)
  }
  if (is_counted(span) && span$amount > timeline$bars) {
    stop_input(
      "{.arg test_size} is {count_of(span$amount, 'bar')}, but the data has
       {big_number(timeline$bars)}.",
      call = call
    )
  }
  edge_before_last(span, timeline, call)
}

# The edge before the last `span` of the data.
edge_before_last <- function(span, timeline, call) {
  if (is_counted(span)) {
    return(rows_in_bars(timeline, timeline$bars - span_bars(span, timeline)))
  }
  is_months <- span$kind == "time" && span$months == span$amount
  bars <- if (is_months) monthly_bars(timeline, is_own = FALSE)
  if (!is.null(bars)) {
    months <- month_of(bars)
    return(rows_in_bars(timeline, sum(months <= max(months) - span$months)))
  }
  last <- stored_starts(timeline$labels, timeline$labels$n)
  rows_before(timeline, shift_on(timeline, last, span, call, -1), or_at = TRUE)
}
