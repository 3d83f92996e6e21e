# Bars gathered into periods, and periods into years.

# Stored times as doubles from the first, in seconds for date-times.
elapsed_times <- function(stored, type) {
  time_between(stored[1], stored, type) / if (type$kind == "nanotime") 1e9 else 1
}

# Stored times as dates, date-times or plain numbers, which arithmetic and ggplot2 can work on.
plain_times <- function(stored, type) {
  axis_times(new_labels(length(stored), type, stored), seq_along(stored))
}

as_plain_times <- function(times, call) {
  read <- read_times(times, "time", call)
  plain_times(read$values, read$type)
}

# Cuts several lists of bars alike, so that their periods can be compared. `starts` has a vector of
# stored times for each, and `ends`, if they are known, the time at which each one's last bar ends.
# The result has these for each:
#
# period   the period of each bar, from 1
# bounds   a row for each period: see `period_bounds()`
cut_periods <- function(starts, type, span, call, ends = list(NULL), pauses = NULL) {
  keys <- labels <- starts
  if (!is.null(span)) {
    all_bars <- make_panel(unlist(starts), type, NULL, call)
    shared <- period_keys(all_bars$starts, type, span, call)
    firsts <- match(shared, shared)
    keys <- lapply(starts, function(own) {
      firsts[panel_bars_before(all_bars, own, call, or_at = TRUE)]
    })
    labels <- lapply(keys, function(own) all_bars$starts[unique(own)])
  }
  cut <- function(own, keys, labels, end) {
    period <- if (is.null(span)) seq_along(own) else bare(vctrs::vec_identify_runs(keys))
    lasts <- own[cumsum(tabulate(period))]
    list(period = period, bounds = period_bounds(labels, lasts, own, end, pauses, type))
  }
  Map(cut, starts, keys, labels, ends)
}

# What a benchmark must be compounded over. `time` is each period's stored start, and `end`, a plain
# time, is the next one's, unless the folds left bars untested there, as their `pauses` say. Where
# the last period's `end` is not known, it is estimated, and `after` is the time of the last
# bar.
period_bounds <- function(starts, lasts, bars, end, pauses, type) {
  n <- length(starts)
  ends <- c(starts[-1], end %||% lasts[[n]])
  paused <- integer()
  if (!is.null(pauses)) {
    found <- vctrs::vec_match(plain_times(lasts, type), plain_times(pauses$from, type))
    paused <- which(!is.na(found))
    ends[paused] <- pauses$to[found[paused]]
  }
  ends <- plain_times(ends, type)
  after <- vctrs::vec_init(ends, n)
  if (is.null(end) && !n %in% paused) {
    after[n] <- ends[n]
    ends[n] <- ends[n] + next_step(plain_times(utils::tail(bars, 5000), type))
  }
  vctrs::data_frame(time = starts, end = ends, after = after)
}

# The plain `time`, `end` and `after` of each period, as in `period_bounds()`. Returns that were
# filtered since still know where their periods ended. Others end where the next begins.
known_bounds <- function(times, bounds, call) {
  found <- if (identical(class(bounds$time), class(times))) vctrs::vec_match(times, bounds$time)
  if (is.null(found) || anyNA(found)) {
    read <- read_times(times, "time", call)
    stored <- gather_times(read$values, seq_along(times))
    bounds <- period_bounds(stored, stored, stored, NULL, NULL, read$type)
  } else {
    bounds <- vctrs::vec_slice(bounds, found)
  }
  list(time = as_plain_times(times, call), end = bounds$end, after = bounds$after)
}

# How long the last of some bars is likely to last: as long as the bar a week before it did, so that
# a Friday has its weekend, or else as long as most.
next_step <- function(times) {
  week <- if (inherits(times, "Date")) {
    7
  } else if (is.object(times)) {
    7 * 86400
  } else {
    NA
  }
  earlier <- match(bare(times[length(times)]) - week, bare(times))
  if (is.na(earlier)) usual_step(times) else diff(bare(times[earlier + 0:1]))
}

usual_step <- function(times) if (length(times) > 1) stats::median(diff(bare(times))) else 0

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

# Counts from the first day's midnight, in whole numbers so that a time on the boundary between two
# periods stays on it.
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

check_periods_per_year <- function(periods_per_year, call) {
  if (!is.null(periods_per_year)) {
    check_number(periods_per_year, "periods_per_year", call, periods_per_year > 0, "above zero")
  }
}

# Conventions such as 252 trading days are within this factor of what the dates of any market show.
year_tolerance <- 1.1

# The number of periods in a year, or NA: the `given` one, unless a path's ascending `times`
# contradict it, and else what they show. `rows` are the path's among the `times`.
periods_in_year <- function(times, given, call, rows = seq_along(times)) {
  n <- length(rows)
  marks <- if (n >= 4) as_plain_times(vctrs::vec_slice(times, rows[c(1, 2, n)]), call)
  if (!is.object(marks)) {
    return(given %||% NA_real_)
  }
  days <- diff(bare(marks)) / if (inherits(marks, "Date")) 1 else 86400
  # The first period may be only the end of a month or a year.
  is_partial <- days[[1]] < days[[2]] / (n - 2)
  span <- if (is_partial) days[[2]] else sum(days)
  rate_over <- function(days) 365.25 * (n - 1 - is_partial) / days
  if (is.null(given)) {
    # A record of under a week cannot show its nights and weekends.
    return(if (sum(days) >= 7) rate_over(span) else NA_real_)
  }
  # A short record may have one long weekend too few, or too many.
  least <- rate_over(span + 4) / year_tolerance
  most <- rate_over(max(span - 4, 0)) * year_tolerance
  if (given < least || given > most) {
    stop_input(
      "{.arg periods_per_year} is {big_number(given)}, but by their dates these periods come about
       {big_number(signif(rate_over(span), 3))} times a year.",
      i = "Leave it out, and the dates are used.",
      call = call
    )
  }
  given
}
