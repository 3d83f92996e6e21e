# Where every bar is in the last week of a month of its own, months are counted whole.

# For a span of months: the bars' instants, if each is in the last week of a month of its own.
month_ends <- function(timeline, span) {
  type <- timeline$labels$type
  if (!is_calendar(span, type) || span$months == 0 || timeline$bars < 2) {
    return(NULL)
  }
  instants_of <- function(places) as_instants(stored_starts(timeline$labels, places), type)
  if (timeline$bars > diff(bare(instants_of(c(1L, timeline$labels$n)))) / (20 * 86400) + 1) {
    return(NULL)
  }
  instants <- instants_of(rows_in_bars(timeline, seq_len(timeline$bars)))
  if (all(is_in_last_week(instants)) && !anyDuplicated(month_of(instants))) instants
}

# The same, on a timeline's own calendar.
shift_on <- function(timeline, times, span, call, count = 1) {
  shift_times(times, span, timeline$labels$type, call, count, month_ends(timeline, span))
}
