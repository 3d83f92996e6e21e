# How labels and spans were read, in words. Users' text is never a cli template here.

describe_settings <- function(timeline) {
  margins <- timeline$margins
  embargo <- describe_span(margins$embargo$span, timeline)
  if (has_embargo(timeline)) {
    embargo <- paste0(
      embargo,
      ", from the ",
      if (margins$follows_purge) "purge's end" else "test rows"
    )
  }
  c(
    Rows = describe_rows(timeline),
    Labels = describe_labels(timeline),
    Purge = describe_span(margins$purge$span, timeline, "overlapping labels only"),
    Embargo = embargo
  )
}

describe_rows <- function(timeline) {
  labels <- timeline$labels
  if (is.null(labels$start)) {
    return(paste0(big_number(labels$n), ", taken to be in time order"))
  }
  ends <- format_time(start_times(labels, c(1L, labels$n)))
  sprintf(
    "%s in %s, %s to %s",
    big_number(labels$n),
    count_of(timeline$bars, "bar"),
    ends[[1]],
    ends[[2]]
  )
}

describe_labels <- function(timeline) {
  span <- timeline$labels$horizon$span
  if (is.null(span)) {
    "no end given"
  } else if (span$kind == "column") {
    "end at their evaluation times"
  } else {
    describe_span(span, timeline, "instants")
  }
}

# In bars and in time. Whichever the span does not fix is an average over the data.
describe_span <- function(span, timeline, if_zero = "none", rounded = FALSE) {
  if (is.null(span) || span$amount == 0) {
    return(if_zero)
  }
  type <- timeline$labels$type
  spacing <- bar_spacing(timeline)
  if (is_counted(span)) {
    bars <- span_bars(span, timeline, rounded)
    notes <- c(
      if (span$kind == "share") paste0(format(100 * span$amount), "% of all"),
      if (!is.na(spacing) && bars > 0) paste("about", format_length(bars * spacing, type))
    )
    return(paste0(count_of(bars, "bar"), if (length(notes) > 0) sprintf(" (%s)", toString(notes))))
  }
  text <- if (span$kind == "own") {
    paste(format(span$amount), "in the times' unit")
  } else {
    paste(span$text, "of", if (span$seconds == span$amount) "elapsed" else "calendar", "time")
  }
  if (is.na(spacing)) {
    text
  } else {
    sprintf("%s (about %s)", text, count_of(signif(mean_length(span) / spacing, 2), "bar"))
  }
}

mean_month <- 86400 * 365.2425 / 12

# In seconds, or in the unit of numeric times.
mean_length <- function(span) {
  if (span$kind == "own") {
    span$amount
  } else {
    span$months * mean_month + span$days * 86400 + span$seconds
  }
}

bar_spacing <- function(timeline) {
  labels <- timeline$labels
  if (is.null(labels$start) || timeline$bars == 1) {
    return(NA)
  }
  diff(as.double(axis_times(labels, c(1L, labels$n)))) /
    (timeline$bars - 1) *
    switch(labels$type$kind, date = , month = 86400, difftime = labels$type$scale, 1)
}

format_length <- function(length, type) {
  if (type$kind %in% c("number", "integer64")) {
    return(paste(format(signif(length, 2)), "in the times' unit"))
  }
  units <- c(
    second = 1,
    minute = 60,
    hour = 3600,
    day = 86400,
    month = mean_month,
    year = 12 * mean_month
  )
  least <- c(0, 90, 5400, 86400, 3 * mean_month, 24 * mean_month)
  unit <- findInterval(length, least)
  count_of(signif(length / units[[unit]], 2), names(units)[[unit]])
}
