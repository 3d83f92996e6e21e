# Whether series share their bars. If four markets close at four times, a day has four bars, and no
# one of them is a period of the whole portfolio.

has_hours <- function(type) type$kind %in% c("datetime", "nanotime", "difftime")

# An early close or a change of the clocks leaves daily bars further apart than this.
shortest_day <- 20 * 3600

# Whether bars with these `gaps` are a day or more apart.
is_daily <- function(gaps, type) {
  type$kind %in% c("date", "month") || (has_hours(type) && all(gaps >= shortest_day))
}

# Whether the times alone show that all series share their bars.
times_show_shared_bars <- function(starts, type, is_tied) {
  gaps <- diff(elapsed_times(starts, type))
  if (length(gaps) == 0 || max(gaps) - min(gaps) <= 1e-6 * max(gaps)) {
    return(TRUE)
  }
  if (!is_daily(gaps, type) || !is_tied) {
    return(is_daily(gaps, type))
  }
  # Weekends pass this test. Weekly or monthly series that fall on different days do not.
  usual <- stats::quantile(gaps, c(0.05, 0.75), names = FALSE, type = 1)
  usual[[2]] <= 4 * usual[[1]]
}

keeps_same_hours <- function(panel) {
  if (length(panel$series) == as.double(panel$n_series) * length(panel$starts)) {
    return(TRUE)
  }
  times <- elapsed_times(panel$starts, panel$type)
  clashes <- count_clashes(panel, times)
  # A handover is a bar that has no series in common with the next. Among daily bars, holidays and
  # sparse rows cause those too. Plain numbers could be days or hours.
  most_handovers <- if (is_daily(diff(times), panel$type)) {
    Inf
  } else if (has_hours(panel$type)) {
    0
  } else {
    length(times) / 4
  }
  clashes$skips == 0 && clashes$handovers <= most_handovers
}

stop_different_hours <- function(call) {
  stop_input(
    "The series keep different hours or skip bars, so one bar is not one period of the portfolio.",
    i = 'Give {.arg prices}, or a {.arg period} in which each has a row, such as {.code "1 day"}.',
    i = "Or write {.code series = FALSE} if all the capital moves from bar to bar.",
    call = call
  )
}

# For a panel whose series are not told apart. `is_merged` says that some period has several bars.
check_shared_bars <- function(panel, period, is_merged, call) {
  is_shown <- times_show_shared_bars(panel$starts, panel$type, has_ties(panel))
  if (!is_shown && (is.null(period) || is_merged)) {
    stop_input(
      "These times could be those of several series that keep different hours.",
      i = "Name each row's series, as in {.code series = data$asset[.row]}, and if their hours
           differ give a {.arg period}.",
      i = "Or write {.code series = FALSE} if there is one series, or all share their bars.",
      call = call
    )
  }
}

# For each row, the number of series that have a row in its period. Without weights they share all
# the capital, so a period that is too short, or whose midnight parts the markets' Friday, hands it
# to a few of them. That warns.
period_sizes <- function(panel, period) {
  n <- max(period)
  by_period <- panel
  by_period$edges <- panel$edges[c(0L, cumsum(tabulate(period))) + 1L]
  if (count_clashes(by_period, seq_len(n))$handovers > n / 10) {
    warn_purgefold(
      "Many periods share no series with the next, and each gives its own all the capital.",
      i = "Give a {.arg period}, and times in a zone, in which each series has a row. Or give
           {.arg weights}."
    )
  }
  of_rows <- period[bars_of_rows(panel)]
  is_first <- replace(rep.int(TRUE, length(of_rows)), repeated_rows(by_period), FALSE)
  tabulate(of_rows[is_first])[of_rows]
}
