# Spans as users write them. `?"purgefold-rules"` says what they mean.

span_units <- local({
  unit <- function(field, size, spellings, boundary = NULL) {
    entry <- list(field = field, size = size, boundary = boundary)
    stats::setNames(rep(list(entry), length(spellings)), spellings)
  }
  plural <- function(...) c(..., paste0(c(...), "s"))
  c(
    unit("seconds", 1e-9, c("ns", plural("nanosecond"))),
    unit("seconds", 1e-6, c("us", plural("microsecond"))),
    unit("seconds", 1e-3, c("ms", plural("millisecond"))),
    unit("seconds", 1, c("s", plural("sec", "second"))),
    unit("seconds", 60, plural("min", "minute")),
    unit("seconds", 3600, c("h", plural("hr", "hour"))),
    unit("days", 1, c("d", plural("day")), "day"),
    unit("days", 7, c("w", plural("wk", "week")), "week"),
    unit("months", 1, plural("mo", "mon", "month"), "month"),
    unit("months", 3, c("q", plural("quarter")), "quarter"),
    unit("months", 12, c("y", plural("yr", "year")), "year")
  )
})

new_span <- function(kind, amount, ...) list(kind = kind, amount = amount, ...)

# `boundary` is the calendar unit at which walk-forward windows of this span start.
time_span <- function(text, months = 0, days = 0, seconds = 0, boundary = NULL) {
  new_span(
    "time",
    months + days + seconds,
    months = months,
    days = days,
    seconds = seconds,
    boundary = if (seconds == 0) boundary,
    text = text
  )
}

is_counted <- function(span) span$kind == "bars" || span$kind == "share"

# Whether a span counts a whole number of bars above zero, which may be those of a series. A share
# is always of all bars.
is_count <- function(span) !is.null(span) && span$kind == "bars" && span$amount > 0

parse_span <- function(x, arg, call) {
  span <- if (is_number(x)) {
    number_span(x, arg, call)
  } else if (rlang::is_string(x) && !is.na(x)) {
    text_span(x, arg, call)
  } else if (length(x) == 1) {
    object_span(x)
  }
  amounts <- c(span$amount, span$months, span$days, span$seconds)
  if (is.null(span) || !all(is.finite(amounts) & amounts >= 0)) {
    stop_input(
      "{.arg {arg}} must be one span that is not negative or missing, not {describe(x)}.",
      i = 'Write {.code 5} for bars, {.code 0.01} for a share or {.code "5 days"} for time.',
      call = call
    )
  }
  span
}

# NULL stays NULL.
optional_span <- function(x, arg, call) if (!is.null(x)) parse_span(x, arg, call)

number_span <- function(x, arg, call) {
  if (x > 1 && x != trunc(x)) {
    stop_input(
      "{.arg {arg}} must be a whole number of bars or a share below 1, not {x}.",
      i = "Write {.code I({x})} for that much of a numeric time column's own unit.",
      call = call
    )
  }
  new_span(if (x == trunc(x)) "bars" else "share", as.double(x))
}

object_span <- function(x) {
  if (inherits(x, "Period")) {
    months <- 12 * x@year + x@month
    boundary <- if (isTRUE(x@day > 0)) {
      "day"
    } else if (isTRUE(x@month > 0)) {
      "month"
    } else {
      "year"
    }
    seconds <- 3600 * x@hour + 60 * x@minute + x@.Data
    if (!is.na(seconds)) time_span(format(x), months, x@day, seconds, boundary)
  } else if (inherits(x, c("difftime", "Duration"))) {
    seconds <- as.double(x, units = "secs")
    if (!is.na(seconds)) time_span(format(x), seconds = seconds)
  } else if (inherits(x, "nanoduration")) {
    if (!is.na(x)) time_span(format(x), seconds = as.double(as_ticks(x)) / 1e9)
  } else if (identical(class(x), "AsIs") && is_number(unclass(x))) {
    new_span("own", as.double(x))
  }
}

text_span <- function(x, arg, call) {
  terms <- span_terms(x)
  units <- span_units[terms$unit]
  if (length(units) == 0 || anyNA(names(units))) {
    stop_input("{.arg {arg}} is not a span: {describe(x)}.", i = span_hint(x, terms), call = call)
  }
  sizes <- vapply(units, `[[`, 1, "size")
  fields <- vapply(units, `[[`, "", "field")
  total <- function(field) sum((terms$amount * sizes)[fields == field])
  if (total("months") %% 1 != 0 || total("days") %% 1 != 0) {
    stop_input(
      "{.arg {arg}} must be whole days or months, not {describe(x)}.",
      i = 'Use a smaller unit, such as {.code "36 hours"}.',
      call = call
    )
  }
  finest <- units[[order(fields, sizes, method = "radix")[[1]]]]
  time_span(trimws(x), total("months"), total("days"), total("seconds"), finest$boundary)
}

span_terms <- function(x) {
  term <- " *([0-9]{1,20}(?:[.][0-9]+)?|[.][0-9]+) *([A-Za-z]+) *"
  if (!grepl(paste0("^(?:", term, "){1,8}$"), x, perl = TRUE, useBytes = TRUE)) {
    return(list(amount = double(), unit = character()))
  }
  # tolower() would follow the locale, and Turkish has another small I.
  x <- chartr(paste(LETTERS, collapse = ""), paste(letters, collapse = ""), x)
  parts <- matrix(strsplit(gsub(term, "\\1 \\2 ", x, perl = TRUE), " ", fixed = TRUE)[[1]], 2)
  list(amount = as.double(parts[1, ]), unit = parts[2, ])
}

span_hint <- function(x, terms) {
  if (
    grepl("business|trading|working|[0-9] *(b|bd|bdays?|bars?|rows?) *$", x, TRUE, useBytes = TRUE)
  ) {
    "The times say which days are business days. Give their number alone, such as {.code 20}, to
     count bars."
  } else if ("m" %in% terms$unit) {
    '"m" could be minutes or months. Write {.code "1 min"} or {.code "1 month"}.'
  } else if (grepl("^[0-9. ]+$", x, useBytes = TRUE)) {
    'Drop the quotes to count bars, or add a unit: {.code "5 days"}.'
  } else {
    'Write a number that is not negative and a unit, such as {.code "5 days"} or {.code "90 min"}.'
  }
}

# The bars in a count or a share. The small factor keeps rounding from making 0.29 of 100 come to
# 28.
span_bars <- function(span, timeline, rounded = FALSE) {
  if (span$kind == "bars") {
    return(span$amount)
  }
  exact <- timeline$bars * span$amount
  if (rounded) round(exact) else floor(exact * (1 + 4 * .Machine$double.eps))
}

# A message that needs `arg`, `span` and `timeline`.
comes_to_none <-
  "{.arg {arg}} is {span$amount} of {count_of(timeline$bars, 'bar')}, which comes to none."

# The same for a span that must hold at least one bar, such as a window.
window_bars <- function(span, timeline, arg, call, rounded = FALSE) {
  bars <- span_bars(span, timeline, rounded)
  if (bars == 0 && span$kind == "share") {
    stop_input(comes_to_none, i = "Give a larger share, or a whole number of bars.", call = call)
  }
  bars
}
