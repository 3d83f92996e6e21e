# One time that the user gives, as a stored time of the data's own `type`.
read_cutoff <- function(x, type, arg, call) {
  # Text says no more than a wall-clock time, so it is read in the column's zone.
  time <- read_times(x, arg, call, type$zone)
  if (length(time$values) != 1 || anyNA(x) || time$values %in% c(-Inf, Inf)) {
    stop_input("{.arg {arg}} must be one time that is not missing.", call = call)
  }
  value <- gather_times(time$values, 1L)
  kinds <- c(time$type$kind, type$kind)
  if (kinds[[1]] == kinds[[2]]) {
    return(value)
  }
  if (all(kinds %in% c("date", "datetime", "nanotime", "month"))) {
    return(convert_calendar_time(value, time$type, type))
  }
  if (kinds[[1]] == "number" && kinds[[2]] %in% c("row", "month", "integer64")) {
    # A month's plain number is its year, as in a ts.
    whole <- ceiling(value * type$scale - 1e-6)
    return(if (kinds[[2]] == "integer64") bare(bit64::as.integer64(whole)) else whole)
  }
  check_same_kind(time, type, arg, call)
}

# A date is the start of that day in the other's zone.
convert_calendar_time <- function(value, from, to) {
  instant <- as_instants(value, from)
  has_clock <- c(from$kind, to$kind) %in% c("datetime", "nanotime")
  if (has_clock[[1]] != has_clock[[2]]) {
    instant <- timechange::time_force_tz(instant, to$zone, roll_dst = c("boundary", "post"))
  }
  bare(from_seconds(bare(instant), to))
}
