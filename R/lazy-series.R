# Whose bars a count steps through. A filter on times can count only the bars of all rows together.
# Those are each series' own bars only if every series has every bar, so the table must show that.

check_lazy_counts <- function(sketch, request, call) {
  table <- sketch$table
  timeline <- sketch$timeline
  if (is.character(table$series)) {
    if (any(vapply(request[c("horizon", "purge", "embargo")], is_count, NA))) {
      check_no_holes(table, timeline$bars, call)
    }
    return(invisible())
  }
  # The survey has already refused numbers that are not whole.
  is_one <- is_one_series(timeline, sum(sketch$buckets$rows), are_whole = TRUE)
  if (needs_series(timeline, table$series, is_one)) {
    rows <- example_rows(table$data, call)
    starts <- read_times(rows[[table$start$name]], "prediction_times", call)
    stop_missing_arguments(list(series = likely_series(rows, starts)), request, call)
  }
}

check_no_holes <- function(table, bars, call) {
  series <- rlang::set_names(table$series, paste0("series", seq_along(table$series)))
  ids <- rlang::syms(names(series))
  found <- select_columns(table$data, c(series, t0 = table$start$name)) |>
    dplyr::group_by(!!!ids) |>
    dplyr::summarise(own = !!count_bars(table), .groups = "drop") |>
    dplyr::summarise(
      unnamed = !!count_where(any_of_conditions(lapply(ids, function(id) bquote(is.na(.(id)))))),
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
