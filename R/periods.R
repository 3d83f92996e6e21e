# The rows of one path as a book of series, and its bars gathered into periods.

# One path's rows, in order of series and then of time.
#
# order    their positions in the path
# series   a code for each; all 1 where the series are not told apart
# bars     the bar of each
# starts   the stored time of each bar
# type     the type of those times
new_book <- function(order, series, bars, starts, type) {
  list(order = order, series = series, bars = bars, starts = starts, type = type)
}

# `series` is NULL where they are not told apart.
open_book <- function(stored, type, series, call) {
  found <- distinct_times(stored, type, call)
  codes <- if (is.null(series)) rep.int(1L, length(stored)) else vctrs::vec_group_id(series)
  order <- order(codes, found$bars, method = "radix")
  new_book(order, codes[order], found$bars[order], found$starts, type)
}

# The bar of each stored time, and the `starts` of those bars.
distinct_times <- function(stored, type, call) {
  timeline <- build_timeline(length(stored), new_times(stored, type), call = call)
  list(
    bars = bar_of(timeline, places_of(timeline$labels, seq_along(stored))),
    starts = stored_starts(timeline$labels, rows_in_bars(timeline, seq_len(timeline$bars) - 1) + 1L)
  )
}

has_ties <- function(book) length(book$bars) > length(book$starts)

# Stored times as doubles from the first, in seconds for date-times.
elapsed_times <- function(stored, type) {
  if (clock_of(type) != "ticks") {
    return(stored - stored[[1]])
  }
  ticks <- suppressWarnings(as.double(as_ticks(stored) - as_ticks(stored[1])))
  if (type$kind == "nanotime") ticks / 1e9 else ticks
}

has_hours <- function(type) type$kind %in% c("datetime", "nanotime", "difftime")

# An early close or a change of the clocks leaves daily bars further apart than this.
shortest_day <- 20 * 3600

# Whether the times alone show that all series share their bars.
times_show_shared_bars <- function(starts, type, is_tied) {
  gaps <- diff(elapsed_times(starts, type))
  if (length(gaps) == 0 || max(gaps) - min(gaps) <= 1e-6 * max(gaps)) {
    return(TRUE)
  }
  is_daily <- type$kind %in% c("date", "month") || (has_hours(type) && min(gaps) >= shortest_day)
  if (!is_daily || !is_tied) {
    return(is_daily)
  }
  # Weekends pass. Weekly or monthly series on different days do not.
  usual <- stats::quantile(gaps, c(0.05, 0.75), names = FALSE, type = 1)
  usual[[2]] <= 4 * usual[[1]]
}

keeps_same_hours <- function(book) {
  times <- elapsed_times(book$starts, book$type)
  clashes <- count_clashes(book, times)
  # Holidays on neighbouring days make a few handovers too.
  is_intraday <- has_hours(book$type) && any(diff(times) < shortest_day)
  clashes$skips == 0 && clashes$handovers <= if (is_intraday) 0 else length(times) / 4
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
  check_span_fits(span, type, "period", call)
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
