# Spans of time against a time column: whether they fit it, and their arithmetic.

check_span_fits <- function(span, type, arg, call) {
  problem <- if (type$kind == "row") {
    c(
      "{.arg {arg}} is a span of time, but there are no times.",
      i = "Give {.arg prediction_times}, or a whole number of rows."
    )
  } else if (span$kind == "own") {
    own_unit_problem(span, type)
  } else {
    time_unit_problem(span, type)
  }
  if (!is.null(problem)) stop_input(problem, call = call)
}

own_unit_problem <- function(span, type) {
  if (!type$kind %in% c("number", "integer64")) {
    c(
      "{.arg {arg}} can be {.code I()} only when the times are plain numbers.",
      i = 'Name the unit, as in {.code "5 days"}.'
    )
  } else if (type$kind == "integer64" && span$amount %% 1 != 0) {
    "{.arg {arg}} must be whole, since the times are integers."
  }
}

time_unit_problem <- function(span, type) {
  resolution <- if (type$kind == "nanotime") 1e-9 else 1e-6
  if (type$kind %in% c("number", "integer64")) {
    c(
      "{.arg {arg}} has a unit of time, but the times are plain numbers.",
      i = "Write {.code I(5)} for 5 of their own unit, or {.code 5} for 5 bars."
    )
  } else if (type$kind == "month" && span$months != span$amount) {
    "{.arg {arg}} must be in months, quarters or years, since the times are months."
  } else if (type$kind == "difftime" && span$months > 0) {
    "{.arg {arg}} must be in weeks or less, since a difftime has no calendar."
  } else if (span$months / 12 + span$days / 366 > 1e4) {
    "{.arg {arg}} must be at most 10,000 years."
  } else if (span$amount > 0 && span$amount < 0.999 * resolution) {
    "{.arg {arg}} is shorter than the times can tell apart. Use a longer span, or 0."
  }
}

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

# Adds `count` spans to stored times. Either may be a vector.
shift_times <- function(times, span, type, call, count = 1) {
  is_ticks <- clock_of(type) == "ticks"
  if (is_calendar(span, type)) {
    from <- as_instants(times, type)
    to <- bare(add_calendar(from, span, count, call)) + count * span$seconds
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

# Adds a span to a whole column, converting each distinct time once.
shift_column <- function(times, span, type, call) {
  keys <- if (clock_of(type) == "ticks") as_ticks(times) else times
  is_sorted <- !is.unsorted(times) %in% c(TRUE, NA)
  ids <- if (is_sorted) vctrs::vec_identify_runs(keys) else vctrs::vec_group_id(keys)
  distinct <- double(attr(ids, "n"))
  distinct[ids] <- times
  shift <- function(x) shift_times(x, span, type, call)
  in_batches(distinct, shift, "Adding calendar time")[ids]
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
