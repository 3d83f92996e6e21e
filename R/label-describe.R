# How labels and spans were read, in words. Users' text is never a cli template here.

# The lines that say what folds were judged by. `sources` has each argument's column or code as
# text. `n_rows` is for a lazy table, whose timeline leaves rows out.
describe_settings <- function(timeline, sources = list(), n_rows = timeline$labels$n) {
  margins <- timeline$margins
  embargo <- describe_extent(margins$embargo, timeline)
  if (has_embargo(timeline)) {
    embargo <- paste0(
      embargo,
      ", from the ",
      if (margins$follows_purge) "purge's end" else "test rows"
    )
  }
  sources <- lapply(sources, shorten, 50)
  is_in_order <- is.null(timeline$labels$start) || identical(sources[["prediction_times"]], ".row")
  c(
    Rows = describe_rows(timeline, n_rows, is_in_order),
    Times = if (!is_in_order) sources[["prediction_times"]] %||% "as the folds remember them",
    Labels = describe_labels(timeline, sources[["evaluation_times"]]),
    Purge = describe_extent(margins$purge, timeline, "overlapping labels only"),
    Embargo = embargo,
    Counts = describe_counts(timeline, sources[["series"]], n_rows),
    Groups = sources[["groups"]]
  )
}

# Whose bars were counted, if any were.
describe_counts <- function(timeline, series, n_rows) {
  extents <- c(timeline$labels["horizon"], timeline$margins[c("purge", "embargo")])
  if (!any(vapply(extents, function(extent) is_count(extent$span), NA))) {
    return(NULL)
  }
  if (is.null(series) && is_one_series(timeline, n_rows)) {
    "the bars of all rows, taken to be one series"
  } else if (is.null(series) || series == "FALSE") {
    "the bars of all rows together"
  } else {
    past_end <- if (!ends_by_count(timeline)) {
      NULL
    } else if (any(vapply(extents, `[[`, NA, "is_counted"))) {
      "; a label that runs past its series' last row is taken to be open"
    } else {
      "; none is taken to halt after its last row"
    }
    paste0("the bars of each row's own series, by ", series, past_end)
  }
}

# A count of a series' own bars has no fixed length in time, so only the count is given.
describe_extent <- function(extent, timeline, if_zero = "none") {
  if (extent$is_counted) {
    count_of(extent$span$amount, "bar")
  } else {
    describe_span(extent$span, timeline, if_zero)
  }
}

describe_rows <- function(timeline, n_rows, is_in_order) {
  labels <- timeline$labels
  if (is_in_order) {
    return(paste0(big_number(n_rows), ", taken to be in time order"))
  }
  sprintf("%s in %s, %s", big_number(n_rows), count_of(timeline$bars, "bar"), time_range(labels))
}

describe_labels <- function(timeline, source) {
  span <- timeline$labels$horizon$span
  if (is.null(span)) {
    "no end given"
  } else if (span$kind == "column") {
    paste("end at", source %||% "their evaluation times")
  } else {
    describe_extent(timeline$labels$horizon, timeline, "instants")
  }
}

# A span in bars and in time. Whichever of the two it does not fix is an average over the data.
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
  spacing <- diff(as.double(axis_times(labels, c(1L, labels$n)))) / (timeline$bars - 1)
  # Where numbers count the bars, there is nothing to add.
  if (labels$type$kind == "number" && spacing == 1) {
    return(NA)
  }
  spacing * switch(labels$type$kind, date = , month = 86400, difftime = labels$type$scale, 1)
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
