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
  } else if (needs_series(timeline, series, is_one_series(timeline, sum(sketch$cells$rows)))) {
    stop_unknown_series(NULL, timeline, margins, call)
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
