# Where each row of a feature audit's data lies in time: its shared bar, series and own bar.

read_axis <- function(data, prediction_times, series, call) {
  n <- row_count(data, call)
  request <- new_request(prediction_times = prediction_times, series = series, call = call)
  columns <- read_columns(request, data, call)
  if (is.null(columns$starts)) {
    stop_unnamed_times(data, call)
  }
  check_series(columns$series, n, call)
  timeline <- build_timeline(n, columns$starts, call = call)
  if (timeline$bars < 3) {
    stop_input(
      "{.arg data} needs at least 3 bars to tell past from future, not {timeline$bars}.",
      call = call
    )
  }
  places <- places_of(timeline$labels, seq_len(n))
  values <- if (!isFALSE(columns$series)) columns$series
  columns_of <- function(arg) as.character(columns$sources[[arg]]$reads)
  new_axis(
    bar = as.integer(bar_of(timeline, places)),
    series = if (is.null(values)) rep(1L, n) else c(vctrs::vec_group_id(values)),
    times = start_times(timeline$labels, places),
    series_values = values,
    time_columns = columns_of("prediction_times"),
    series_columns = columns_of("series"),
    times_of = function(rows) {
      times <- read_columns(
        new_request(prediction_times = prediction_times, call = call),
        rows,
        call
      )$starts
      if (!is.null(times)) restore_times(bare(times$values), times$type)
    }
  )
}

# `bar` and `series` number each row's shared bar and series from 1. Own bars are numbered through
# all series, one after another, so that a distance within a series is a difference.
new_axis <- function(bar, series, times, series_values, time_columns, series_columns, times_of) {
  stride <- max(bar) + 1
  order <- order(series, bar, method = "radix")
  own_bars <- (series * stride + bar)[order]
  own_bars <- own_bars[c(TRUE, diff(own_bars) != 0)]
  last <- findInterval(seq_len(max(series)) * stride + stride - 1, own_bars)
  axis <- list(
    bars = max(bar),
    stride = stride,
    own_bars = own_bars,
    first = c(0L, last[-length(last)]) + 1L,
    last = last,
    order = order,
    bar_times = vctrs::vec_slice(times, match(seq_len(max(bar)), bar)),
    series_names = if (!is.null(series_values)) as.character(vctrs::vec_unique(series_values)),
    time_columns = time_columns,
    series_columns = series_columns,
    times_of = times_of,
    places = NULL
  )
  axis$places <- new_places(axis, bar, series)
  axis
}

new_places <- function(axis, bar, series) {
  vctrs::data_frame(bar = bar, series = series, own = own_bar(axis, bar, series))
}

# The last own bar of `series` that is no later than the shared `bar`.
own_bar <- function(axis, bar, series = seq_along(axis$first)) {
  findInterval(series * axis$stride + bar, axis$own_bars)
}

shared_bar <- function(axis, own) as.integer(axis$own_bars[own] %% axis$stride)
