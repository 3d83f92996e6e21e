# Whether a span of time fits the times that it is used on.

check_span_fits <- function(span, labels, arg, call) {
  type <- labels$type
  problem <- if (type$kind == "row") {
    c(
      "{.arg {arg}} is a span of time, but there are no times.",
      i = "Give {.arg prediction_times}, or a whole number of rows."
    )
  } else if (span$kind == "own") {
    own_unit_problem(span, labels)
  } else {
    time_unit_problem(span, type)
  }
  if (!is.null(problem)) stop_input(problem, call = call)
}

own_unit_problem <- function(span, labels) {
  type <- labels$type
  if (!type$kind %in% c("number", "integer64")) {
    c(
      "{.arg {arg}} can be {.code I()} only when the times are plain numbers.",
      i = 'Name the unit, as in {.code "5 days"}.'
    )
  } else if (type$kind == "integer64" && span$amount %% 1 != 0) {
    "{.arg {arg}} must be whole, since the times are integers."
  } else if (span$amount > 0 && are_packed_dates(labels)) {
    c(
      "{.arg {arg}} is {.code I()}, but {.arg prediction_times} read as yyyymmdd or yyyymm dates,
       which jump at the end of each month or year.",
      i = 'Convert them, as with {.fn lubridate::ymd} or {.fn lubridate::ym}, and write
           {.code "5 days"} or {.code "1 month"}.'
    )
  }
}

# Whether every time is a real date, written as the number yyyymmdd or yyyymm.
are_packed_dates <- function(labels) {
  numbers <- function(stored) {
    if (labels$clock == "ticks") suppressWarnings(as.double(as_ticks(stored))) else bare(stored)
  }
  unit <- year_unit(numbers(stored_starts(labels, c(1L, labels$n)))) %||% 1L
  if (unit == 1L) {
    return(FALSE)
  }
  times <- unique(numbers(labels$start))
  days <- if (unit == 100L) 100 * times + 1 else times
  all(times %% 1 == 0) && !anyNA(as.Date(sprintf("%.0f", days), "%Y%m%d"))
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
