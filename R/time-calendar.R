# The arithmetic of spans of time on a time column.

# Whether a span's length depends on where it starts.
is_calendar <- function(span, type) {
  if (span$kind != "time" || type$kind == "month") {
    return(FALSE)
  }
  span$months > 0 || (span$days > 0 && !type$zone %in% c("UTC", "GMT", "Etc/UTC", "Etc/GMT"))
}

# A span in the unit in which times are stored. A calendar span counts as its longest.
span_length <- function(span, type) {
  if (span$kind == "own" || type$kind == "month") {
    return(
      if (type$kind == "integer64") bit64::as.integer64(min(span$amount, 9e18)) else span$amount
    )
  }
  days <- if (is_calendar(span, type)) 31 * span$months + span$days + 1 else span$days
  from_seconds(86400 * days + span$seconds, type)
}

from_seconds <- function(seconds, type) {
  switch(
    type$kind,
    date = seconds / 86400,
    month = month_of(.POSIXct(seconds, "UTC")),
    nanotime = {
      whole <- pmax(pmin(floor(seconds), 9.2e9), -9.2e9)
      bit64::as.integer64(whole) * 1000000000L + as.integer(round(seconds %% 1 * 1e9))
    },
    seconds
  )
}

month_of <- function(instants) {
  fields <- as.POSIXlt(instants)
  12 * (fields$year + 1900) + fields$mon
}

# Stored times as POSIXct. Nanoseconds are dropped, towards the past.
as_instants <- function(times, type) {
  switch(
    type$kind,
    date = .POSIXct(times * 86400, "UTC"),
    month = timechange::time_add(.POSIXct(0, "UTC"), month = times - 12 * 1970),
    nanotime = {
      whole <- as_ticks(times) %/% 1000000000L
      .POSIXct(as.double(whole - (whole * 1000000000L > as_ticks(times))), "UTC")
    },
    .POSIXct(times, type$zone)
  )
}

is_in_last_week <- function(instants) {
  lubridate::days_in_month(instants) - lubridate::mday(instants) < 7
}

# Adds months on month-end `bars`. A time near a month's end moves to the later month's bar, or to
# its last day if it has no bar. A time that was some way past its own month's bar ends up as far
# past the later one.
add_whole_months <- function(instants, months, bars) {
  shifted <- timechange::time_add(instants, month = months, roll_dst = c("boundary", "post"))
  last_days <- lubridate::days_in_month(shifted)
  ends <- timechange::time_update(shifted, mday = last_days, roll_dst = c("boundary", "post"))
  bar_in <- function(times) bare(bars)[match(month_of(times), month_of(bars))]
  lag <- pmax(bare(instants) - bar_in(instants), 0, na.rm = TRUE)
  ends <- ifelse(is.na(bar_in(shifted)), bare(ends), bar_in(shifted) + lag)
  is_end <- rep_len(is_in_last_week(instants), length(shifted))
  .POSIXct(ifelse(is_end, ends, bare(shifted)), attr(instants, "tzone"))
}

# Adds `count` spans to stored times. Either may be a vector. `month_ends` is what `month_ends()`
# gives.
shift_times <- function(times, span, type, call, count = 1, month_ends = NULL) {
  is_ticks <- clock_of(type) == "ticks"
  if (is_calendar(span, type)) {
    from <- as_instants(times, type)
    to <- if (is.null(month_ends)) {
      add_calendar(from, span, count, call)
    } else {
      moved <- add_whole_months(from, count * span$months, month_ends)
      add_calendar(moved, time_span(span$text, days = span$days), count, call)
    }
    to <- bare(to) + count * span$seconds
    if (!is_ticks) {
      return(from_seconds(to, type))
    }
    offset <- from_seconds(to - bare(from), type)
  } else {
    offset <- suppressWarnings(span_length(span, type) * count)
  }
  shifted <- if (is_ticks) suppressWarnings(as_ticks(times) + offset) else times + offset
  if (!all(is.finite(shifted))) {
    stop_input("A span runs past the last time that these times can hold.", call = call)
  }
  bare(shifted)
}

add_calendar <- function(instants, span, count, call) {
  rlang::try_fetch(
    timechange::time_add(
      instants,
      month = count * span$months,
      day = count * span$days,
      roll_dst = c("boundary", "post")
    ),
    error = function(error) {
      stop_input(
        "Cannot add {.val {span$text}} in the time zone of {.arg prediction_times}.",
        i = "Give the times a zone from {.fn OlsonNames}.",
        call = call,
        parent = error
      )
    }
  )
}

# Adds a span to a whole column. The amount that a calendar span adds changes only at a clock change
# or a month's end. So it is worked out on a coarse grid of times, and row by row only between two
# grid points that disagree.
shift_column <- function(times, span, type, call, month_ends = NULL) {
  width <- if (type$kind == "date") 1 else 6 * 3600
  add_exactly <- function(times) shift_distinct(times, span, type, call, month_ends)
  if (length(times) < 1000 || !type$kind %in% c("date", "datetime") || !is.null(month_ends)) {
    return(add_exactly(times))
  }
  sampled <- gather_times(times, evenly_spaced(length(times), 500))
  range <- suppressWarnings(range(sampled, finite = TRUE))
  n_steps <- ceiling(diff(range) / width) + 1
  if (n_steps < 1 || n_steps > length(times) / 8) {
    return(add_exactly(times))
  }
  grid <- floor(range[[1]]) + width * (0:n_steps)
  added <- shift_times(grid, span, type, call) - grid
  is_steady <- diff(added) == 0 & diff(utc_offsets(grid, type)) == 0
  add_on_grid(times, grid[[1]], width, ifelse(is_steady, added[-1], NA_real_), add_exactly)
}

# In seconds.
utc_offsets <- function(times, type) {
  instants <- as_instants(times, type)
  bare(timechange::time_force_tz(instants, "UTC")) - bare(instants)
}

# Converts each distinct time once. Open ends stay open.
shift_distinct <- function(times, span, type, call, month_ends = NULL) {
  times <- as.double(bare(times))
  keys <- if (clock_of(type) == "ticks") as_ticks(times) else times
  is_sorted <- !is.unsorted(times) %in% c(TRUE, NA)
  ids <- if (is_sorted) vctrs::vec_identify_runs(keys) else vctrs::vec_group_id(keys)
  distinct <- double(attr(ids, "n"))
  distinct[ids] <- times
  shift <- function(x) shift_times(x, span, type, call, 1, month_ends)
  is_closed <- !distinct %in% Inf
  if (any(is_closed)) {
    distinct[is_closed] <- in_batches(distinct[is_closed], shift, "Adding calendar time")
  }
  distinct[ids]
}

# From stored times to later ones, in the stored unit.
time_between <- function(from, to, type) {
  if (clock_of(type) == "ticks") {
    return(suppressWarnings(as.double(as_ticks(to) - as_ticks(from))))
  }
  to - from
}

# The last boundary of a calendar unit at or before a stored time.
last_boundary <- function(times, unit, type) {
  if (is.null(unit) || type$kind == "difftime") {
    return(times)
  }
  boundary <- timechange::time_floor(as_instants(times, type), unit, week_start = 1)
  bare(from_seconds(bare(boundary), type))
}

# The first boundary of a calendar unit at or after a stored time.
next_boundary <- function(times, unit, type) {
  if (is.null(unit) || type$kind == "difftime") {
    return(times)
  }
  instants <- as_instants(times, type)
  if (type$kind == "nanotime") {
    instants <- instants + (as_ticks(times) %% 1000000000L != 0)
  }
  # The ceiling alone would pass over the start of a day whose midnight was skipped.
  boundary <- timechange::time_floor(instants, unit, week_start = 1)
  if (boundary < instants) {
    boundary <- timechange::time_ceiling(instants, unit, week_start = 1)
  }
  bare(from_seconds(bare(boundary), type))
}
