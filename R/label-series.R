# Whose bars a count steps through.

slice_series <- function(series, rows) if (isFALSE(series)) FALSE else series[rows]

# On a panel, five shared bars can be much less than five of a series' own. `purge_arg` is the
# call's name for the purge.
check_whose_bars <- function(
  timeline,
  series,
  purge_arg,
  call,
  is_one = is_one_series(timeline),
  is_tied = timeline$bars < timeline$labels$n
) {
  has_end <- has_label_end(timeline$labels)
  span <- if (has_end) timeline$labels$horizon$span else timeline$margins$purge$span
  if (!is.null(series) || !is_count(span) || is_one) {
    return(invisible())
  }
  stop_unknown_series(
    if (has_end) "horizon" else purge_arg,
    if (is_tied) "tied" else "unevenly spaced or interleaved",
    call
  )
}

stop_unknown_series <- function(arg, cause, call) {
  stop_input(
    "{.arg {arg}} counts bars, but the times are {cause}, so they may be of several series.",
    i = "Give {.arg series}, such as a column of assets or patients, to count each one's own bars.",
    i = "Write {.code series = FALSE} to count the bars of all rows together.",
    i = 'Or give a duration, such as {.code {arg} = "5 days"}.',
    call = call
  )
}

# Whether the times cannot be those of several series.
is_one_series <- function(timeline) {
  labels <- timeline$labels
  if (is.null(labels$start) || timeline$bars < labels$n) {
    return(is.null(labels$start))
  }
  labels$type$kind %in% c("date", "month") || (is_evenly_spaced(labels) && !is_interleaved(labels))
}

# Four markets that close six hours apart are evenly spaced. Sorted by market, they show as long
# stretches of rows that take turns in time.
is_interleaved <- function(labels) {
  if (is.null(labels$order)) {
    return(FALSE)
  }
  stretch <- cumsum(c(TRUE, diff(places_of(labels, seq_len(labels$n))) < 0))
  max(stretch) <= labels$n / 8 && mean(diff(stretch[labels$order]) != 0) > 0.9
}
