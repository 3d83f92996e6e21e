# R and the database exchange times as keys. A key is a time as a whole number: of days for dates,
# of microseconds for date-times, and of its own unit for a number.

# Keys below this are exact in a double.
most_key <- 2^53

key_times <- function(keys, type) if (type$kind == "datetime") keys / 1e6 else keys

time_keys <- function(times, type) if (type$kind == "datetime") round(times * 1e6) else times

units_per_second <- c(s = 1, ms = 1e3, us = 1e6, ns = 1e9)

has_nanoseconds <- function(column) column$per_second == 1e9

# Collecting a timestamp turns it into seconds in a double, which the engine then rounds to
# microseconds. `nanoseconds` is an expression, and this repeats those steps on it exactly, short of
# the rounding. So two times that are one bar in memory are one bar in the database.
nanoseconds_in_keys <- function(nanoseconds) bquote(.(nanoseconds) / 1e9 * 1e6)

# The earliest timestamp that `column` can hold and whose key is at least each of `keys`, as whole
# `microseconds` and more `nanoseconds`. Filters compare only with `>=` and `<`, so this stands in
# for the key, and the database need not convert the column to another unit.
earliest_timestamps <- function(keys, column) {
  if (!has_nanoseconds(column)) {
    return(list(microseconds = keys + -keys %% (1e6 / column$per_second), nanoseconds = 0))
  }
  # Both terms of the sum are exact, so it is rounded once, as a 64-bit integer is when converted.
  high <- floor(keys / 2^20) * 2^20
  has_key <- function(offsets) {
    found <- eval(nanoseconds_in_keys(high * 1000 + ((keys - high) * 1000 + offsets)))
    found - keys > -0.5 | (found - keys == -0.5 & keys > 0)
  }
  offsets <- first_passing(rep(-8000, length(keys)), rep(8000, length(keys)), has_key)
  list(microseconds = keys + offsets %/% 1000, nanoseconds = offsets %% 1000)
}

# Binary searches, side by side, for the first whole number above `low` that passes. `high` does.
first_passing <- function(low, high, passes) {
  while (any(high - low > 1)) {
    middle <- low + ceiling((high - low) / 2)
    passed <- passes(middle)
    high[passed] <- middle[passed]
    low[!passed] <- middle[!passed]
  }
  high
}
