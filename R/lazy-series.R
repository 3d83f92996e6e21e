# Whose bars a count steps through. A filter on times can only count the shared bars, so the table
# has to show that those are what was asked for.

# `margins` is a margin request.
check_lazy_counts <- function(sketch, horizon, margins, call) {
  series <- sketch$source$series
  timeline <- sketch$timeline
  if (is.character(series)) {
    is_counting <- vapply(list(horizon, margins$purge, margins$embargo), is_count, NA)
    if (any(is_counting)) {
      check_no_holes(sketch$source, timeline$bars, call)
    }
  } else {
    is_tied <- timeline$bars < sum(sketch$cells$rows)
    check_whose_bars(
      timeline,
      series,
      margins$purge_arg,
      call,
      is_one = !is_tied && is_one_lazy_series(sketch, call),
      is_tied = is_tied
    )
  }
}

check_no_holes <- function(source, bars, call) {
  key <- source$dialect$key(quote(t0), source$start)
  found <- select_columns(source$data, c(series = source$series, t0 = source$start$name)) |>
    dplyr::group_by(!!quote(series)) |>
    dplyr::summarise(own = !!bquote(n_distinct(.(key), na.rm = TRUE)), .groups = "drop") |>
    dplyr::summarise(
      unnamed = !!count_where(quote(is.na(series))),
      short = !!count_where(bquote(own < .(bars)))
    ) |>
    fetch(call)
  if (found$unnamed > 0) {
    stop_input(
      "{.arg series} is missing in some rows.",
      i = "Drop those rows, or give each a series.",
      call = call
    )
  }
  if (found$short > 0) {
    stop_input(
      "A lazy table cannot count each series' own bars, and {big_number(as.double(found$short))} of
       the series lack some.",
      i = "End the labels in a column, as with {.code mutate(end = lead(time, 5, order_by = time),
           .by = series)}, and give that as {.arg evaluation_times}.",
      i = 'Give other spans as durations, such as {.code "5 days"}.',
      call = call
    )
  }
}

# Untied times are evenly spaced if each is a whole number of average steps from the first.
is_one_lazy_series <- function(sketch, call) {
  cells <- sketch$cells
  if (!any(is_coarse(cells))) {
    return(is_one_series(sketch$timeline))
  }
  step <- (max(cells$last) - cells$first[[1]]) / (sketch$timeline$bars - 1)
  if (step != trunc(step)) {
    return(FALSE)
  }
  source <- sketch$source
  offset <- bquote((.(source$dialect$key(quote(t0), source$start)) - .(cells$first[[1]])))
  off_step <- count_where(bquote(floor(.(offset) / .(step)) * .(step) != .(offset)))
  fetch(dplyr::summarise(label_table(source), rows = !!off_step), call)$rows == 0
}
