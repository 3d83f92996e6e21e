# The errors for times that cannot be split, in memory and in lazy tables alike.

# `fault` is "missing", "infinite" or "backward". `rows` says in words which rows have it, and
# `note` is a further hint.
stop_time_fault <- function(fault, arg, rows, call, note = NULL) {
  message <- switch(
    fault,
    missing = c(
      "{.arg {arg}} is missing in {rows}.",
      # Rows with no end are often the censored ones, and dropping those would bias the rest.
      i = if (arg == "evaluation_times") {
        "Give {.code Inf} for a label that is still open, such as a censored patient's or the last
         of a forward return."
      } else {
        "Drop those rows, or fill in their times."
      }
    ),
    infinite = c(
      "{.arg {arg}} is infinite or out of range in {rows}.",
      i = "Correct those times. Only the end of an open label can be {.code Inf}."
    ),
    backward = c(
      "{.arg evaluation_times} is before {.arg prediction_times} in {rows}.",
      i = "A label cannot end before it starts. Are the two swapped?"
    )
  )
  stop_input(message, i = note, call = call)
}

# The engine has found some fault at each of `places`. This works out which, and reports the first.
stop_bad_times <- function(labels, places, call) {
  stop_at <- function(is_faulty, fault, arg) {
    if (any(is_faulty)) {
      stop_time_fault(fault, arg, in_rows(row_numbers(labels, places[is_faulty])), call)
    }
  }
  columns <- list(prediction_times = labels$start, evaluation_times = labels$horizon$ends)
  for (arg in names(Filter(length, columns))) {
    values <- gather_times(columns[[arg]], places)
    # A missing 64-bit integer has the bits of -0.
    is_missing <- if (labels$clock == "ticks") {
      values %in% 0 & (1 / values) %in% -Inf
    } else {
      is.na(values)
    }
    stop_at(is_missing, "missing", arg)
    is_open <- arg == "evaluation_times" & values %in% Inf
    stop_at(!are_valid_times(labels, values) & !is_open, "infinite", arg)
  }
  stop_at(TRUE, "backward", "evaluation_times")
}
