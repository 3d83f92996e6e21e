# The longest stretch without a bar that is ordinary for these times, such as a night, a weekend or
# a holiday, in the stored unit. It is the longest gap of at most five days, or one that a quarter
# of all time lies in or in longer ones. So a long halt is not ordinary, and a month can be.
ordinary_gap <- function(timeline) {
  type <- timeline$labels$type
  gaps <- gaps_around(timeline, gap_probes(timeline))
  if (length(gaps) == 0) {
    return(0)
  }
  has_days <- type$kind %in% c("date", "datetime", "nanotime", "difftime")
  long_weekend <- if (has_days) as.double(from_seconds(5.1 * 86400, type)) else 0
  max(stats::quantile(gaps, 0.75, names = FALSE, type = 1), gaps[gaps <= long_weekend])
}

# Times spread over the data. Steps of the golden ratio fall in with no weekly or daily rhythm.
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

# The length of the gap between bars that each stored time is in.
gaps_around <- function(timeline, times) {
  labels <- timeline$labels
  edges <- rows_before(timeline, times, or_at = TRUE)
  edges <- edges[edges > 0 & edges < labels$n]
  time_between(stored_starts(labels, edges), stored_starts(labels, edges + 1L), labels$type)
}

# Whether each window of the span `test` that `ends` at these stored times is cut short by the end
# of the data, by more than an ordinary gap.
is_cut_short <- function(ends, test, timeline) {
  labels <- timeline$labels
  type <- labels$type
  edges <- rows_before(timeline, ends)
  is_last <- edges == labels$n
  if (!any(is_last)) {
    return(is_last)
  }
  tails <- time_between(stored_starts(labels, pmax(edges, 1L)), ends, type)
  slack <- ordinary_gap(timeline)
  # A night or a weekend would excuse any window shorter than a week, so those are compared with
  # how earlier ones ended.
  if (test$kind == "time" && test$months == 0 && test$days + test$seconds / 86400 < 7) {
    usual <- stats::quantile(tails[!is_last], 0.9, names = FALSE, type = 1)
    slack <- min(slack, usual, na.rm = TRUE)
  }
  # Months, years and days with a clock change differ a little in length.
  is_last & tails > 1.05 * slack
}
