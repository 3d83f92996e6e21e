# Monthly bars, on which months are counted whole.

# The bars' instants if they are monthly, and otherwise NULL. They are monthly if all are in a
# month's last week, or within a week of one day of the month. With `is_own`, each must also have a
# month of its own.
monthly_bars <- function(timeline, is_own = TRUE) {
  labels <- timeline$labels
  if (!labels$type$kind %in% c("date", "datetime", "nanotime") || timeline$bars < 2) {
    return(NULL)
  }
  instants_of <- function(places) as_instants(stored_starts(labels, places), labels$type)
  n_months <- diff(month_of(instants_of(c(1L, labels$n)))) + 1
  if (n_months < 2 || timeline$bars > n_months * (if (is_own) 1 else 4)) {
    return(NULL)
  }
  instants <- instants_of(rows_in_bars(timeline, seq_len(timeline$bars)))
  is_monthly <- all(is_in_last_week(instants)) || diff(range(lubridate::mday(instants))) < 7
  if (is_monthly && !(is_own && anyDuplicated(month_of(instants)))) instants
}

# For a span of months: the bars' instants, if each is in the last week of a month of its own.
month_ends <- function(timeline, span) {
  instants <- if (span$kind == "time" && span$months > 0) monthly_bars(timeline)
  if (!is.null(instants) && all(is_in_last_week(instants))) instants
}

# `shift_times()` on a timeline's own calendar, so that months are whole on month-end bars.
shift_on <- function(timeline, times, span, call, count = 1) {
  shift_times(times, span, timeline$labels$type, call, count, month_ends(timeline, span))
}
