# A timeline is `labels`, which is plain data in time order and is what folds remember, and
# `index`, which the engine rebuilds from it in one pass and is never saved.

no_span <- list(bars = 0L, length = 0)

# `is_kept` says that folds will go on reading the times after this call.
new_timeline <- function(n, prediction_times, evaluation_times, horizon, call, is_kept = FALSE) {
  labels <- new_labels(n, prediction_times, evaluation_times, horizon, call)
  scan <- cpp_scan(labels)
  if (!scan$is_sorted) {
    labels <- sort_labels(labels, call)
    scan <- cpp_scan(labels)
  } else if (is_kept) {
    labels$start <- snapshot(labels$start)
    labels$horizon$ends <- snapshot(labels$horizon$ends)
  }
  if (length(scan$faults) > 0) {
    stop_bad_times(labels, scan$faults + 1L, call)
  }
  timeline <- list(labels = labels, index = scan, bars = scan$bars)
  if (is.null(horizon)) timeline else with_horizon(timeline, horizon, call)
}

new_labels <- function(n, prediction_times, evaluation_times, horizon, call) {
  labels <- list(
    n = n,
    type = row_type,
    clock = "numbers",
    tolerance = 0,
    horizon = no_span,
    purge = no_span,
    embargo = no_span,
    follows_purge = TRUE
  )
  if (!is.null(prediction_times)) {
    starts <- read_times(prediction_times, "prediction_times", call)
    check_length(starts$values, n, "prediction_times", call)
    labels$start <- starts$values
    labels$type <- starts$type
    labels$clock <- clock_of(starts$type)
    labels$tolerance <- tolerance_of(labels)
  }
  if (!is.null(evaluation_times)) {
    labels$horizon$ends <- read_label_ends(evaluation_times, horizon, labels, call)
    labels$horizon$span <- new_span("column", 1)
  }
  labels
}

read_label_ends <- function(evaluation_times, horizon, labels, call) {
  if (!is.null(horizon)) {
    stop_input("Give {.arg evaluation_times} or {.arg horizon}, not both.", call = call)
  }
  if (is.null(labels$start)) {
    stop_input(
      "{.arg evaluation_times} needs {.arg prediction_times}, to say where each label starts.",
      call = call
    )
  }
  ends <- read_times(evaluation_times, "evaluation_times", call)
  check_length(ends$values, labels$n, "evaluation_times", call)
  check_same_kind(ends, labels$type, "evaluation_times", call)
  if (is.character(evaluation_times) || is.factor(evaluation_times)) {
    check_text_zone(evaluation_times, labels$type, call)
  }
  ends$values
}

check_text_zone <- function(text, type, call) {
  has_offset <- grepl(":.*[Z+-]", as.character(text[[1]]), useBytes = TRUE)
  if (is_calendar(time_span("", days = 1), type) && !has_offset) {
    stop_input(
      "{.arg evaluation_times} is text with no UTC offset, but {.arg prediction_times} are not
       in UTC.",
      i = "Convert it with {.fn as.POSIXct} and a {.arg tz}.",
      call = call
    )
  }
}

# Right only once the rows are sorted, which puts the largest time at an end.
tolerance_of <- function(labels) {
  if (labels$clock != "numbers") {
    return(0)
  }
  tolerance <- 8 * .Machine$double.eps * max(abs(cpp_gather(labels$start, c(1L, labels$n))))
  # Below a half, the tolerance cannot join two whole numbers.
  is_exact <- !is.finite(tolerance) ||
    (tolerance >= 0.5 && all(bare(labels$start) == trunc(bare(labels$start)), na.rm = TRUE))
  if (is_exact) 0 else tolerance
}

sort_labels <- function(labels, call) {
  report <- step_reporter("Sorting rows", 4, labels$n, call)
  report(0)
  labels$order <- if (labels$clock == "ticks") {
    vctrs::vec_order(as_ticks(labels$start))
  } else {
    order(bare(labels$start), method = "radix")
  }
  report(2)
  labels$start <- cpp_gather(labels$start, labels$order)
  report(3)
  if (!is.null(labels$horizon$ends)) {
    labels$horizon$ends <- cpp_gather(labels$horizon$ends, labels$order)
  }
  labels$tolerance <- tolerance_of(labels)
  labels
}

stop_bad_times <- function(labels, places, call) {
  columns <- list(prediction_times = labels$start, evaluation_times = labels$horizon$ends)
  for (arg in names(Filter(length, columns))) {
    values <- cpp_gather(columns[[arg]], places)
    # A missing 64-bit integer has the bits of -0.
    is_missing <- if (labels$clock == "ticks") {
      values %in% 0 & (1 / values) %in% -Inf
    } else {
      is.na(values)
    }
    is_infinite <- switch(
      labels$clock,
      ticks = FALSE,
      seconds = abs(values) >= 9e12,
      is.infinite(values)
    )
    if (any(is_missing)) {
      stop_missing_times(arg, row_numbers(labels, places[is_missing]), labels, call)
    }
    if (any(is_infinite)) {
      stop_input(
        "{.arg {arg}} is infinite or out of range in
         {in_rows(row_numbers(labels, places[is_infinite]))}.",
        i = "Drop those rows, or end a label that is still open at the last time in the data.",
        call = call
      )
    }
  }
  stop_input(
    "{.arg evaluation_times} is before {.arg prediction_times} in
     {in_rows(row_numbers(labels, places))}.",
    i = "A label cannot end before it starts. Are the two swapped?",
    call = call
  )
}

stop_missing_times <- function(arg, rows, labels, call) {
  last_rows <- row_numbers(labels, labels$n + 1L - seq_along(rows))
  is_tail <- arg == "evaluation_times" && setequal(rows, last_rows)
  stop_input(
    "{.arg {arg}} is missing in {in_rows(rows)}.",
    i = if (is_tail) {
      "These look like the last rows of a forward label. Drop them before you split."
    } else {
      "Drop those rows, or fill in their times."
    },
    call = call
  )
}

# A span as the engine takes it. `origins()` gives each row's time to add a calendar span to.
engine_span <- function(span, timeline, arg, origins, call, by_row = FALSE) {
  result <- c(no_span, list(span = span))
  type <- timeline$labels$type
  if (is_counted(span)) {
    result$bars <- as.integer(min(span_bars(span, timeline), max_rows))
    return(result)
  }
  check_span_fits(span, type, arg, call)
  if (is_calendar(span, type) || (by_row && span$amount > 0)) {
    result$ends <- shift_column(origins(), span, type, call)
  } else {
    result$length <- bare(span_length(span, type))
  }
  result
}

with_horizon <- function(timeline, horizon, call) {
  span <- parse_span(horizon, "horizon", call)
  if (span$kind == "share") {
    stop_input(
      "{.arg horizon} cannot be a share of the data.",
      i = 'Write {.code 5} for bars, {.code "5 days"} for time or {.code I({span$amount})} for the
           unit of numeric times.',
      call = call
    )
  }
  is_daily <- timeline$labels$type$kind == "date"
  if (is_daily && span$kind == "time" && span$months + span$days + span$seconds / 86400 < 1) {
    stop_input(
      "{.arg horizon} is shorter than a day, but {.arg prediction_times} are dates.",
      i = 'Write {.code "1 day"}, or give date-times.',
      call = call
    )
  }
  origins <- function() as.double(bare(timeline$labels$start))
  timeline$labels$horizon <- engine_span(span, timeline, "horizon", origins, call)
  if (!is.null(timeline$labels$horizon$ends)) {
    timeline$index <- cpp_scan(timeline$labels)
    if (length(timeline$index$faults) > 0) {
      stop_input("{.arg horizon} runs past the last time that these times can hold.", call = call)
    }
  }
  timeline
}

# Adds the purge and the embargo. The timeline is then ready for the engine's pipeline.
with_exclusion <- function(
  timeline,
  call,
  purge = 0,
  embargo = 0,
  embargo_from = "purge",
  purge_arg = "purge"
) {
  embargo_from <- match_choice(embargo_from, c("purge", "test"), "embargo_from", call)
  timeline$labels$follows_purge <- embargo_from == "purge"
  timeline$labels$purge <- exclusion_span(purge, timeline, purge_arg, call)
  timeline$labels$embargo <- exclusion_span(embargo, timeline, "embargo", call)
  with_span_maxima(timeline)
}

exclusion_span <- function(x, timeline, arg, call) {
  span <- parse_span(x, arg, call)
  is_embargo <- arg == "embargo"
  origins <- function() cpp_label_times(timeline, NULL, is_embargo)
  # A calendar purge is not monotone, so an embargo after it has to go row by row too.
  by_row <- is_embargo && !is.null(timeline$labels$purge$ends)
  result <- engine_span(span, timeline, arg, origins, call, by_row)
  if (span$kind == "share" && result$bars == 0 && !inherits(x, "purgefold_span")) {
    if (arg == "gap") {
      window_bars(span, timeline, arg, call)
    }
    warn_purgefold(
      "{.arg {arg}} is {span$amount} of {count_of(timeline$bars, 'bar')}, which comes to none.",
      i = "Give a whole number of bars to remove some."
    )
  }
  result
}

with_span_maxima <- function(timeline) {
  timeline$index[c("limits", "embargo_ends")] <- cpp_span_maxima(timeline)
  timeline
}

# The timeline of labels that folds remember.
revive_timeline <- function(labels, call) {
  scan <- with_engine(cpp_scan(labels), call)
  if (!scan$is_sorted || length(scan$faults) > 0) {
    stop_damaged("their times were changed", call)
  }
  with_span_maxima(list(labels = labels, index = scan, bars = scan$bars))
}

removes_rows <- function(span) span$bars > 0 || span$length != 0 || !is.null(span$ends)

# Without a label end or a purge, no two rows can be said to overlap or not.
can_judge <- function(labels) !is.null(labels$horizon$span) || removes_rows(labels$purge)

# The user's row numbers of places in time order, both from 1.
row_numbers <- function(labels, places) if (is.null(labels$order)) places else labels$order[places]

# The reverse.
places_of <- function(labels, rows) {
  if (is.null(labels$order)) {
    return(rows)
  }
  places <- integer(labels$n)
  places[labels$order] <- seq_len(labels$n)
  places[rows]
}

stored_starts <- function(labels, places) {
  if (is.null(labels$start)) as.double(places) else cpp_gather(labels$start, as.integer(places))
}

start_times <- function(labels, places) restore_times(stored_starts(labels, places), labels$type)

end_times <- function(timeline, places) {
  restore_times(cpp_label_times(timeline, places - 1L, FALSE), timeline$labels$type)
}

# Rows before each of `n_blocks` blocks, and then all rows. The first blocks are one bar longer.
block_edges <- function(timeline, n_blocks) {
  cpp_rows_in_bars(timeline, even_edges(timeline$bars, n_blocks))
}

even_edges <- function(total, parts) {
  (0:parts) * (total %/% parts) + pmin.int(0:parts, total %% parts)
}
