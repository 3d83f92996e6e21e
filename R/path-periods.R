# Bars gathered into periods.

# The bar of each stored time, and the `starts` of those bars.
distinct_times <- function(stored, type, call) {
  timeline <- build_timeline(length(stored), new_times(stored, type), call = call)
  list(
    bars = bar_of(timeline, places_of(timeline$labels, seq_along(stored))),
    starts = stored_starts(timeline$labels, rows_in_bars(timeline, seq_len(timeline$bars) - 1) + 1L)
  )
}

# Stored times as doubles from the first, in seconds for date-times.
elapsed_times <- function(stored, type) {
  time_between(stored[1], stored, type) / if (type$kind == "nanotime") 1e9 else 1
}

# For each book: the `period` of each bar, from 1, and the stored time at which each `starts`.
# Books are cut alike, so that their periods can be compared.
book_periods <- function(books, span, call) {
  starts <- lapply(books, `[[`, "starts")
  if (is.null(span)) {
    return(lapply(starts, function(own) list(period = seq_along(own), starts = own)))
  }
  type <- books[[1]]$type
  shared <- distinct_times(unlist(starts), type, call)
  keys <- period_keys(shared$starts, type, span, call)
  firsts <- match(keys, keys)
  lapply(stretches(lengths(starts)), function(i) {
    own <- firsts[shared$bars[i]]
    list(period = bare(vctrs::vec_identify_runs(own)), starts = shared$starts[unique(own)])
  })
}

# A number for each of the ascending `starts`, shared by those of one period.
period_keys <- function(starts, type, span, call) {
  if (is_counted(span)) {
    size <- window_bars(span, list(bars = length(starts)), "period", call)
    return((seq_along(starts) - 1) %/% size)
  }
  check_span_fits(span, new_labels(length(starts), type, starts), "period", call)
  if (type$kind == "integer64") {
    return(vctrs::vec_identify_runs(as_ticks(starts) %/% span_length(span, type)))
  }
  if (type$kind %in% c("number", "difftime", "month")) {
    # The nudge keeps a time that rounding left just short of an edge on its side.
    return(floor(starts / span_length(span, type) + 1e-9))
  }
  instants <- as_instants(starts, type)
  if (span$months > 0) {
    return(month_of(instants) %/% span$months)
  }
  if (span$days > 0) {
    days <- bare(lubridate::as_date(instants))
    # Day 0 was a Thursday, and weeks start on Mondays.
    first <- days[[1]] - if (span$days %% 7 == 0) (days[[1]] + 3) %% 7 else 0
    return((days - first) %/% span$days)
  }
  ticks_since_midnight(starts, instants, type) %/% round(span$seconds * ticks_per_second(type))
}

ticks_per_second <- function(type) if (type$kind == "nanotime") 1e9 else 1e6

# From the first day's midnight, in whole numbers so that a time on an edge stays on it.
ticks_since_midnight <- function(starts, instants, type) {
  first <- bare(instants[1]) - bare(timechange::time_floor(instants[1], "day"))
  seconds <- elapsed_times(if (type$kind == "date") bare(instants) else starts, type)
  dropped <- if (type$kind == "nanotime") as.double(as_ticks(starts[1]) %% 1000000000L) else 0
  round(first * ticks_per_second(type)) + dropped + round(seconds * ticks_per_second(type))
}

parse_period <- function(period, call) {
  span <- optional_span(period, "period", call)
  units <- sum(c(span$months, span$days, span$seconds) > 0)
  if (!is.null(span) && (span$amount == 0 || units > 1)) {
    stop_input(
      "{.arg period} must be above zero and in one unit, not {describe(period)}.",
      i = 'Write {.code "1 day"}, {.code "36 hours"} or a number of bars.',
      call = call
    )
  }
  span
}
