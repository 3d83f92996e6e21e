# Every class of time becomes stored numbers and a `type`, here only. The numbers are the user's
# own vector wherever they can be, attributes and all, so that nothing is copied.
#
# kind       stored as          kind       stored as
# date       days               month      months
# datetime   seconds            number     itself
# difftime   seconds            integer64  64-bit integers
# nanotime   64-bit integers    row        nothing: rows count from 1

time_classes <- c(
  "Date",
  "POSIXt",
  "nanotime",
  "difftime",
  "yearmon",
  "yearqtr",
  "yearmonth",
  "yearquarter",
  "yearweek"
)

row_type <- list(kind = "row", zone = "UTC", scale = 1, is_integer = TRUE)

clock_of <- function(type) {
  switch(type$kind, datetime = , difftime = "seconds", nanotime = , integer64 = "ticks", "numbers")
}

time_kind <- function(x) {
  if (inherits(x, c("Date", "yearmonth", "yearquarter", "yearweek"))) {
    "date"
  } else if (inherits(x, "POSIXct")) {
    "datetime"
  } else if (inherits(x, c("yearmon", "yearqtr"))) {
    "month"
  } else if (inherits(x, c("nanotime", "difftime", "integer64"))) {
    intersect(c("nanotime", "difftime", "integer64"), c(class(x), "integer64"))[[1]]
  } else if (!is.object(x)) {
    "number"
  }
}

# `is_wall_clock` says that they were text with no UTC offset.
new_times <- function(values, type, is_wall_clock = FALSE) {
  list(values = values, type = type, is_wall_clock = is_wall_clock)
}

read_times <- function(x, arg, call, text_zone = "UTC") {
  if (inherits(x, "AsIs")) {
    class(x) <- setdiff(class(x), "AsIs")
  }
  if (inherits(x, "ts")) {
    x <- as.double(x)
  }
  if (inherits(x, "POSIXlt")) {
    x <- as.POSIXct(x)
  }
  is_text <- is.character(x) || is.factor(x)
  is_wall_clock <- is_text && !grepl(":.*[Z+-]", as.character(x[1]), useBytes = TRUE)
  if (is_text) {
    x <- parse_iso_text(x, arg, call, text_zone)
  }
  kind <- if (typeof(x) %in% c("double", "integer") && NCOL(x) == 1) time_kind(x)
  if (is.null(kind)) {
    stop_input(
      "{.arg {arg}} must be dates, date-times, numbers or ISO 8601 text, not {describe(x)}.",
      i = if (is.function(x)) "Is that the name of a column in {.arg data}?",
      call = call
    )
  }
  kept <- attributes(x)
  type <- list(
    kind = kind,
    attributes = kept[!names(kept) %in% c("names", "dim", "dimnames")],
    zone = if (kind == "datetime") attr(x, "tzone")[1] %||% "" else "UTC",
    scale = switch(
      kind,
      month = 12,
      difftime = as.double(as.difftime(1, units = units(x)), units = "secs"),
      1
    ),
    is_integer = is.integer(x)
  )
  if (type$scale != 1) {
    x <- bare(x) * type$scale
  }
  new_times(if (kind == "month") round(x) else x, type, is_wall_clock)
}

# Stored numbers in the class and zone that the user gave.
restore_times <- function(values, type) {
  if (type$scale != 1) {
    values <- values / type$scale
  }
  if (type$is_integer && all(values == trunc(values) & abs(values) <= max_rows)) {
    values <- as.integer(values)
  }
  attributes(values) <- type$attributes
  if (inherits(values, "IDate") && !is.integer(values)) {
    class(values) <- "Date"
  }
  if (type$kind == "nanotime") asS4(values) else values
}

is_iso_text <- function(x) {
  if (is.factor(x)) {
    x <- levels(x)
  }
  if (!is.character(x)) {
    return(FALSE)
  }
  is_blank <- function(text) is.na(text) | !nzchar(text)
  first <- if (is_blank(x[1])) x[!is_blank(x)][1] else x[[1]]
  grepl("^ *[0-9]{4}-[0-9]{2}-[0-9]{2}", first, useBytes = TRUE)
}

iso_formats <- local({
  times <- paste0("%Y-%m-%d", c(" ", "T"), rep(c("%H:%M:%OS", "%H:%M"), each = 2))
  formats <- c("%Y-%m-%d", times, paste0(times, "%z"), paste0(times, " %z"))
  stats::setNames(formats, rep(c("date", "local", "zoned"), c(1, 4, 8)))
})

read_seconds <- function(text, format) bare(lubridate::fast_strptime(text, format, lt = FALSE))

# Text without an offset is wall-clock time in `zone`. Blank text is missing.
parse_iso_text <- function(x, arg, call, zone) {
  x <- as.character(x)
  forms <- character()
  seconds <- in_batches(x, stage = "Reading times", function(text) {
    # A column nearly always has one format, so the one that reads its first value goes first.
    formats <- iso_formats[order(is.na(vapply(iso_formats, read_seconds, 1, text = text[1])))]
    seconds <- read_seconds(text, formats[[1]])
    if (!all(is.na(seconds))) {
      forms <<- union(forms, names(formats)[[1]])
    }
    unread <- which(is.na(seconds))
    text <- gsub("^ +| +$", "", text[unread], useBytes = TRUE)
    for (i in seq_along(formats)) {
      found <- read_seconds(text, formats[[i]])
      if (!all(is.na(found))) {
        forms <<- union(forms, names(formats)[[i]])
      }
      seconds[unread] <- found
      unread <- unread[is.na(found)]
      text <- text[is.na(found)]
    }
    seconds
  })
  unread <- which(is.na(seconds))
  check_iso_text(x, unread[grepl("[^ ]", x[unread], useBytes = TRUE)], forms, arg, call)
  if (identical(forms, "zoned")) {
    .POSIXct(seconds, "UTC")
  } else if (zone != "UTC") {
    timechange::time_force_tz(.POSIXct(seconds, "UTC"), zone, roll_dst = c("boundary", "post"))
  } else if ("local" %in% forms) {
    .POSIXct(seconds, "UTC")
  } else {
    .Date(seconds / 86400)
  }
}

check_iso_text <- function(x, unread, forms, arg, call) {
  if (length(unread) > 0) {
    stop_input(
      "{.arg {arg}} is not ISO 8601 text in {in_rows(unread)}.",
      x = "Row {unread[[1]]} is {describe(x[[unread[[1]]]])}.",
      i = 'Write "2024-03-31" or "2024-03-31 16:00:00", or convert it with {.fn as.Date} and a
           {.arg format}.',
      call = call
    )
  }
  if ("zoned" %in% forms && length(forms) > 1) {
    stop_input(
      "{.arg {arg}} mixes times that have a UTC offset with times that have none.",
      i = "Convert it with {.fn as.POSIXct}, so that its time zone is known.",
      call = call
    )
  }
}

kind_names <- c(
  date = "dates",
  datetime = "date-times",
  difftime = "difftimes",
  month = "months",
  nanotime = "nanotimes",
  number = "numbers",
  integer64 = "64-bit integers",
  row = "not given"
)

check_same_kind <- function(times, type, arg, call) {
  if (times$type$kind != type$kind) {
    stop_input(
      "{.arg {arg}} holds {kind_names[[times$type$kind]]}, but {.arg prediction_times} are
       {kind_names[[type$kind]]}.",
      i = "Convert one to the other's class, so that it is clear which comes first.",
      call = call
    )
  }
}
