# Finds the times in a lazy table that cannot be split. The first scan only notices that something
# is wrong, which is cheap. A second query then counts each fault, for the message.

# A condition for each fault that a row may have, in the order in which they are reported.
time_faults <- function(table) {
  has_end <- !is.null(table$end)
  is_number <- table$start$kind == "number"
  start <- start_key(table)
  end <- if (has_end) table$dialect$key(quote(t1), table$end)
  compact(list(
    missing_start = quote(is.na(t0)),
    infinite_start = bquote(is.na(.(start)) | abs(.(start)) >= .(most_key)),
    # SQL takes NaN for the largest number.
    missing_end = if (has_end && is_number) {
      bquote(is.na(t1) | .(end) > .(Inf))
    } else if (has_end) {
      quote(is.na(t1))
    },
    backward = if (has_end) compare_times(table, "<"),
    fractional_start = if (is_number) is_fractional(start),
    fractional_end = if (has_end && is_number) is_fractional(end)
  ))
}

# Spark's floor() is an integer, which an open label's end would overflow.
is_fractional <- function(key) bquote(abs(.(key)) < .(most_key) & floor(.(key)) != .(key))

# A summary that counts a bucket's rows with a fault that its other summaries would hide, or NULL.
count_suspect_rows <- function(table) {
  # A bucket of dates is one bar, so its earliest end shows a backward label. Testing each row
  # would take as long as the rest of the scan.
  if (table$start$kind == "date") {
    return(if (!is.null(table$end)) table$dialect$count_missing(quote(t1)))
  }
  faults <- time_faults(table)
  suspect <- any_of_conditions(faults[!names(faults) %in% c("missing_start", "infinite_start")])
  if (!is.null(suspect)) count_where(suspect)
}

# `found` is what the first scan returned.
check_lazy_times <- function(table, found, call) {
  starts <- c(found[["first"]], found[["last"]])
  is_sound <- length(starts) > 0 &&
    all(abs(starts) < most_key) &&
    !any(found[["faults"]] > 0, found[["earliest"]] < found[["first"]])
  if (!isTRUE(is_sound)) {
    stop_lazy_times(table, call)
  }
  for (column in compact(table[c("start", "end")])) {
    summaries <- if (column$arg == "prediction_times") {
      c("first", "last")
    } else {
      c("earliest", "latest")
    }
    check_precision(column, starts, call)
    check_unshifted(column, found[summaries], found[paste0(summaries, "_time")], call)
  }
}

# A filter's bounds lie among the prediction times `starts`, and the database would round them to
# the column's type.
check_precision <- function(column, starts, call) {
  most <- c(float = 2^24, real = 2^24, halffloat = 2^11)[tolower(column$storage)]
  if (!is.na(most) && max(abs(starts)) >= most) {
    stop_input(
      "{.arg {column$arg}} is stored as {column$storage}, which cannot hold every whole number past
       {big_number(most)}.",
      i = "Cast {.field {column$name}} to 64-bit integers or doubles, with {.fn dplyr::mutate}.",
      call = call
    )
  }
}

# A connection may read stored times as the wall-clock times of another zone, so that R and the
# database disagree on the instants. London's agree with UTC all winter, so every bucket is checked.
check_unshifted <- function(column, keys, times, call) {
  keys <- unlist(keys, use.names = FALSE)
  shifts <- unlist(times, use.names = FALSE) - keys / 1e6
  if (any(abs(shifts) > 1 & abs(keys) < most_key, na.rm = TRUE)) {
    stop_input(
      "The connection shifts {.arg {column$arg}} to another time zone as it reads them.",
      i = "Store them with their time zone, or connect with the driver's default zone, UTC.",
      call = call
    )
  }
}

stop_lazy_times <- function(table, call) {
  counts <- dplyr::summarise(select_times(table), !!!lapply(time_faults(table), count_where))
  counts <- vapply(fetch(counts, call), as.double, 1)
  fault <- names(which(counts > 0))[1]
  if (is.na(fault)) {
    stop_changed(call)
  }
  arg <- if (endsWith(fault, "start")) "prediction_times" else "evaluation_times"
  rows <- count_of(counts[[fault]], "row")
  if (startsWith(fault, "fractional")) {
    stop_input(
      "{.arg {arg}} is not a whole number in {rows}, which a lazy table cannot compare exactly.",
      i = "Convert the times to timestamps, or to whole numbers of a smaller unit.",
      call = call
    )
  }
  note <- switch(
    fault,
    missing_end = "In DuckDB and PostgreSQL that is {.code 'infinity'}. Elsewhere, use a time after
                   all the data.",
    infinite_start = "A lazy table's timestamps must be from 1685 to 2254, and its numbers
                      below 2^53."
  )
  stop_time_fault(sub("_.*", "", fault), arg, rows, call, note)
}

stop_changed <- function(call) {
  stop_input(
    "The lazy table changed while it was being read.",
    i = "If rows are still arriving, filter it to a period that is complete.",
    i = "If it is a random sample, store its rows first, with {.fn dplyr::compute}.",
    call = call
  )
}
