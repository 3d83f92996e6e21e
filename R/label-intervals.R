# Every row's label, as plain data in time order.
#
# n          the number of rows
# type       the class, zone and unit of the user's times
# clock      how the engine compares them, and `tolerance` within what
# start      the stored prediction times; NULL where rows count from 1
# order      the user's row number at each place; NULL if the rows came sorted
# horizon    an extent
new_labels <- function(n, type = row_type, start = NULL, horizon = no_extent, order = NULL) {
  clock <- clock_of(type)
  list(
    n = n,
    type = type,
    clock = clock,
    tolerance = if (clock == "numbers" && !is.null(start)) tolerance_of(start) else 0,
    start = start,
    order = order,
    horizon = horizon
  )
}

# How far a `span` reaches on these times, in one of three forms: a number of `bars`, a `length` of
# stored time, or the time at which it `ends` for each row. `is_counted` says that those ends came
# from counting bars. `span` is NULL if none was given.
new_extent <- function(span = NULL, bars = 0L, length = 0, ends = NULL, is_counted = FALSE) {
  list(span = span, bars = bars, length = length, ends = ends, is_counted = is_counted)
}

no_extent <- new_extent()

is_positive <- function(extent) extent$bars > 0 || extent$length != 0 || !is.null(extent$ends)

has_label_end <- function(labels) !is.null(labels$horizon$span)

# Labels in the user's order, from what `read_times()` gives.
unsorted_labels <- function(n, starts, ends, call) {
  if (is.null(starts)) {
    if (!is.null(ends)) {
      stop_input(
        "{.arg evaluation_times} needs {.arg prediction_times}, to say where each label starts.",
        call = call
      )
    }
    return(new_labels(n))
  }
  check_length(starts$values, n, "prediction_times", call)
  if (is.null(ends)) {
    return(new_labels(n, starts$type, starts$values))
  }
  check_length(ends$values, n, "evaluation_times", call)
  check_same_kind(ends, starts$type, "evaluation_times", call)
  if (ends$is_wall_clock && is_calendar(time_span("", days = 1), starts$type)) {
    stop_input(
      "{.arg evaluation_times} is text with no UTC offset, but {.arg prediction_times} are not
       in UTC.",
      i = "Convert it with {.fn as.POSIXct} and a {.arg tz}.",
      call = call
    )
  }
  new_labels(n, starts$type, starts$values, new_extent(new_span("column", 1), ends = ends$values))
}

# How far apart two numbers may be and still be one time. It looks only at the first and last row,
# where the largest time is once the rows are sorted.
tolerance_of <- function(start) {
  tolerance <- 8 * .Machine$double.eps * max(abs(gather_times(start, c(1L, length(start)))))
  # Below a half, the tolerance cannot join two whole numbers.
  is_exact <- !is.finite(tolerance) ||
    (tolerance >= 0.5 && all(bare(start) == trunc(bare(start)), na.rm = TRUE))
  if (is_exact) 0 else tolerance
}

sort_labels <- function(labels) {
  report <- step_reporter("Sorting rows", 4, labels$n)
  report(0)
  sorted <- count_into_order(labels) %||% compare_into_order(labels)
  report(3)
  horizon <- labels$horizon
  horizon["ends"] <- list(own_times(horizon$ends, labels$clock, sorted$order))
  new_labels(labels$n, labels$type, sorted$start, horizon, sorted$order)
}

compare_into_order <- function(labels) {
  order <- if (labels$clock == "ticks") {
    vctrs::vec_order(as_ticks(labels$start))
  } else {
    order(bare(labels$start), method = "radix")
  }
  list(order = order, start = own_times(labels$start, labels$clock, order))
}

# The user's row numbers of places in time order.
row_numbers <- function(labels, places) if (is.null(labels$order)) places else labels$order[places]

stored_starts <- function(labels, places) {
  if (is.null(labels$start)) as.double(places) else gather_times(labels$start, places)
}

start_times <- function(labels, places) restore_times(stored_starts(labels, places), labels$type)

# The `starts` and `ends` of the user's `rows`, in the form that `read_times()` gives.
given_times <- function(labels, rows = seq_len(labels$n)) {
  places <- places_of(labels, rows)
  read <- function(column) {
    if (!is.null(column)) new_times(gather_times(column, places), labels$type)
  }
  list(starts = read(labels$start), ends = if (has_end_column(labels)) read(labels$horizon$ends))
}

has_end_column <- function(labels) identical(labels$horizon$span$kind, "column")

# Times that arithmetic and ggplot2 can work on: dates, date-times or numbers.
axis_times <- function(labels, places) {
  stored <- stored_starts(labels, places)
  switch(
    labels$type$kind,
    date = .Date(stored),
    month = as.Date(as_instants(stored, labels$type)),
    datetime = as_instants(stored, labels$type),
    nanotime = .POSIXct(suppressWarnings(as.double(as_ticks(stored))) / 1e9, "UTC"),
    integer64 = suppressWarnings(as.double(as_ticks(stored))),
    stored / labels$type$scale
  )
}

time_range <- function(labels) {
  paste(format_time(start_times(labels, c(1L, labels$n))), collapse = " to ")
}

# The places whose stored `ends` never come. 64-bit times have no infinity, and use their largest.
open_places <- function(ends, labels) {
  if (labels$clock == "ticks") {
    return(which(as_ticks(ends) == bit64::lim.integer64()[2]))
  }
  which(bare(ends) == Inf)
}
