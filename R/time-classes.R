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
  "yearweek",
  "clock_rcrd"
)

row_type <- list(kind = "row", zone = "UTC", scale = 1, is_integer = TRUE)

number_type <- list(kind = "number", zone = "UTC", scale = 1, is_integer = TRUE)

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
  if (inherits(x, c("AsIs", "ts", "clock_rcrd", "POSIXlt"))) {
    x <- unwrap_times(x)
  }
  is_text <- is.character(x) || is.factor(x)
  is_wall_clock <- is_text && !grepl(":.*[Z+-]|UTC", as.character(x[1]), useBytes = TRUE)
  if (is_text) {
    x <- parse_iso_text(x, arg, call, text_zone)
  }
  is_column <- (is.double(x) || typeof(x) == "integer") && (is.null(dim(x)) || NCOL(x) == 1)
  kind <- if (is_column) time_kind(x)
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

unwrap_times <- function(x) {
  if (inherits(x, "AsIs")) {
    class(x) <- setdiff(class(x), "AsIs")
  }
  if (inherits(x, "ts")) {
    x <- as.double(x)
  }
  if (inherits(x, "clock_rcrd")) {
    x <- from_clock(x)
  }
  if (inherits(x, "POSIXlt")) {
    x <- as.POSIXct(x)
  }
  x
}

# clock's own conversions drop fractions of a second. What is not a point in time stays as it is.
from_clock <- function(x) {
  if (inherits(x, "clock_calendar")) {
    is_coarse <- clock::calendar_precision(x) %in% c("year", "quarter", "month", "week")
    x <- clock::as_naive_time(if (is_coarse) clock::calendar_widen(x, "day") else x)
  }
  zone <- "UTC"
  if (inherits(x, "clock_zoned_time")) {
    zone <- clock::zoned_time_zone(x)
    x <- clock::as_sys_time(x)
  }
  if (!inherits(x, "clock_time_point")) {
    return(x)
  }
  since <- function(unit) as.double(clock::duration_cast(clock::as_duration(x), unit))
  is_day <- clock::time_point_precision(x) == "day"
  if (is_day) .Date(since("day")) else .POSIXct(since("microsecond") / 1e6, zone)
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
  if (is.null(attr(oldClass(values), "package"))) values else asS4(values)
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

# What a year adds to numbers that read as packed dates: 1 for yyyy, 100 for yyyymm and 10000 for
# yyyymmdd. NULL for any other values.
year_unit <- function(x) {
  if (is_plain_number(x)) {
    Find(function(unit) all(x >= 1800 * unit & x < 2200 * unit, na.rm = TRUE), c(1L, 100L, 10000L))
  }
}
