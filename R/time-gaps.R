# Whether a stretch without bars at either end of the data is one that these times ordinarily have.

# What pauses are normal for these times. `length` is the longest normal gap between bars, in the
# stored unit. Any gap of up to five days is normal, and so is a longer one if a quarter of all time
# lies in gaps that long: the week between weekly bars is, and one long halt is not. `holidays` is
# set only if the times pause on Saturdays, and says how many weekdays a holiday may take.
ordinary_gap <- function(timeline) {
  labels <- timeline$labels
  type <- labels$type
  probes <- gap_probes(timeline)
  edges <- pmin(pmax(rows_before(timeline, probes, or_at = TRUE), 1L), labels$n)
  gaps <- time_between(
    stored_starts(labels, edges),
    stored_starts(labels, pmin(edges + 1L, labels$n)),
    type
  )
  has_weekdays <- type$kind %in% c("date", "datetime", "nanotime")
  day <- if (has_weekdays || type$kind == "difftime") as.double(from_seconds(86400, type)) else 0
  length <- max(stats::quantile(gaps, 0.75, names = FALSE, type = 1), gaps[gaps <= 5.1 * day])
  on_saturdays <- if (has_weekdays) gaps[as.POSIXlt(as_instants(probes, type))$wday == 6]
  has_weekends <- length(on_saturdays) > 0 && all(on_saturdays > 1.9 * day) && length <= 5.1 * day
  list(length = length, holidays = if (has_weekends) 1 + (length > 4.1 * day))
}

# 512 times spread over the data, at which to measure its gaps. Steps of the golden ratio cannot
# fall in with a weekly or daily rhythm.
gap_probes <- function(timeline) {
  type <- timeline$labels$type
  ends <- stored_starts(timeline$labels, c(1L, timeline$labels$n))
  offsets <- sort((seq_len(512) * (sqrt(5) - 1) / 2) %% 1) *
    time_between(ends[[1]], ends[[2]], type)
  if (clock_of(type) == "ticks") {
    return(bare(as_ticks(ends[[1]]) + bit64::as.integer64(offsets)))
  }
  ends[[1]] + offsets
}

# How many days from Monday to Friday there are from `skip` days after the date of one stored time,
# up to the date of each later one.
weekdays_between <- function(from, to, type, skip = 0) {
  day_of <- function(times) (bare(as_instants(times, type)) + utc_offsets(times, type)) %/% 86400
  # 5 January 1970 was a Monday.
  weekdays_before <- function(day) 5 * ((day - 4) %/% 7) + pmin((day - 4) %% 7, 5)
  pmax(weekdays_before(day_of(to)) - weekdays_before(day_of(from) + skip), 0)
}

# Whether the data's first bar is only a normal pause after a time `lack` earlier, so that a window
# which starts then is as good as whole.
begins_ordinarily <- function(lack, timeline) {
  type <- timeline$labels$type
  gap <- ordinary_gap(timeline)
  if (is.null(gap$holidays)) {
    return(lack < gap$length)
  }
  first <- stored_starts(timeline$labels, 1L)
  begin <- if (clock_of(type) == "ticks") {
    bare(as_ticks(first) - bit64::as.integer64(lack))
  } else {
    first - lack
  }
  weekdays_between(begin, first, type) <= gap$holidays
}

# Whether each window of the span `test` that `ends` at these stored times is cut short by the end
# of the data.
is_cut_short <- function(ends, test, timeline) {
  labels <- timeline$labels
  type <- labels$type
  edges <- rows_before(timeline, ends)
  is_last <- edges == labels$n
  if (!any(is_last)) {
    return(is_last)
  }
  last <- stored_starts(labels, labels$n)
  bars <- monthly_bars(timeline)
  if (!is.null(bars)) {
    step <- time_span(
      "",
      months = stats::quantile(diff(month_of(bars)), 0.5, names = FALSE, type = 1)
    )
    return(is_last & time_between(shift_on(timeline, last, step, NULL), ends, type) > 0)
  }
  gap <- ordinary_gap(timeline)
  tails <- time_between(stored_starts(labels, pmax(edges, 1L)), ends, type)
  is_short <- test$kind == "time" && test$months == 0 && test$days + test$seconds / 86400 < 7
  if (!is_short && !is.null(gap$holidays)) {
    return(is_last & weekdays_between(last, ends, type, skip = 1) > gap$holidays)
  }
  # A night or a weekend would excuse any window shorter than a week, so those are compared with
  # how earlier ones ended.
  usual <- if (is_short) stats::quantile(tails[!is_last], 0.9, names = FALSE, type = 1)
  slack <- min(gap$length, usual, na.rm = TRUE) * (1 + 1e-9) + labels$tolerance
  if (type$kind == "datetime") {
    # A day with a clock change is longer.
    slack <- slack + 2e-6 + pmax(utc_offsets(last, type) - utc_offsets(ends, type), 0)
  }
  is_last & tails > slack
}
