# A year and then a month in digits. lubridate would also take a month's name, or skip the "W" of a
# week.
starts_as_date <- function(text) grepl("^ *[0-9]{4}[-/][0-9]", text, perl = TRUE, useBytes = TRUE)

is_iso_text <- function(x) (is.character(x) || is.factor(x)) && starts_as_date(as.character(x[1]))

iso_formats <- local({
  combine <- function(...) do.call(paste0, expand.grid(...))
  days <- c("%Y-%m-%d", "%Y/%m/%d")
  times <- combine(days, c(" ", "T"), c("%H:%M:%OS", "%H:%M"))
  forms <- list(
    date = c(days, "%Y-%m", "%Y/%m"),
    local = times,
    zoned = c(combine(times, c("%z", " %z", " UTC")), paste(days, "UTC"))
  )
  stats::setNames(unlist(forms), rep(names(forms), lengths(forms)))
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
    for (i in seq_along(formats)[length(text) > 0]) {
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
  seconds[!starts_as_date(x)] <- NA
  unread <- which(is.na(seconds))
  is_open <- x[unread] %in% "Inf"
  seconds[unread[is_open]] <- Inf
  unread <- unread[!is_open]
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
