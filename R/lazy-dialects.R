# What differs between the engines that hold lazy tables. A key is a time as a whole number: days,
# microseconds, or the column's own. Each dialect builds dplyr expressions, never SQL text:
#
#   key(x, column)        the key of the expression `x`, which holds values of `column`
#   open_key(x, column)   what to fetch for that key where `x` may be infinite, if not the same
#   count_missing(x)      how many of a group's `x` are missing
#   literal(key, column)  a value to compare `column` with, so that indexes and statistics apply
#   storage(x)            the name of the type in which the engine holds `x`, if that matters

# Keys below this are exact in a double.
most_key <- 2^53

lazy_dialect <- function(data, call) {
  if (!inherits(data, "tbl_lazy")) {
    return(arrow_dialect)
  }
  connection <- dbplyr::remote_con(data)
  if (inherits(connection, "duckdb_connection")) {
    duckdb_dialect
  } else if (inherits(connection, "PqConnection")) {
    postgres_dialect
  } else if (inherits(connection, "spark_connection")) {
    spark_dialect
  } else {
    stop_input(
      "{.arg data} must be in DuckDB, PostgreSQL or Spark, not {.cls {class(connection)[[1]]}}.",
      i = "Bring the rows into R with {.fn dplyr::collect}.",
      call = call
    )
  }
}

# dbplyr would write a date-time to the second only, so times go as text.
key_text <- function(key, kind) {
  seconds <- if (kind == "date") key * 86400 else key %/% 1e6
  at <- as.POSIXlt(.POSIXct(seconds, "UTC"))
  day <- sprintf("%04d-%02d-%02d", at$year + 1900L, at$mon + 1L, at$mday)
  if (kind == "date") {
    return(day)
  }
  sprintf("%s %02d:%02d:%02.0f.%06.0f+00:00", day, at$hour, at$min, at$sec, key %% 1e6)
}

text_literal <- function(key, column) {
  if (column$kind == "number") key else key_text(key, column$kind)
}

# dplyr has no word for SQL's COUNT(x), which is much faster than a sum of tests.
sql_count_missing <- function(x) bquote(n() - COUNT(.(x)))

duckdb_key <- function(x, column) {
  switch(
    column$kind,
    date = bquote(epoch(.(x)) / 86400),
    datetime = bquote(as.numeric(epoch_us(.(x)))),
    number = bquote(as.numeric(.(x)))
  )
}

duckdb_dialect <- list(
  key = duckdb_key,
  open_key = function(x, column) {
    key <- duckdb_key(x, column)
    infinite <- bquote(as.numeric(if_else(.(x) > "-infinity", "Infinity", "-Infinity")))
    switch(column$kind, date = x, datetime = bquote(coalesce(.(key), .(infinite))), number = key)
  },
  count_missing = sql_count_missing,
  # Text would be rounded to the unit of a column of seconds or milliseconds.
  literal = function(key, column) {
    if (column$kind != "datetime" || has_stored_zone(column)) {
      return(text_literal(key, column))
    }
    bquote(as.POSIXct(.(key_text(key, column$kind))))
  },
  storage = function(x) bquote(typeof(.(x)))
)

has_stored_zone <- function(column) grepl("with time zone", column$storage, ignore.case = TRUE)

# as.numeric() and round() would go through NUMERIC, which keeps only 15 digits of a double.
postgres_dialect <- list(
  key = function(x, column) {
    switch(
      column$kind,
      date = bquote(date_part("epoch", .(x)) / 86400),
      datetime = bquote(floor(date_part("epoch", .(x)) * 1e6 + 0.5)),
      number = bquote(float8(.(x)))
    )
  },
  open_key = NULL,
  count_missing = sql_count_missing,
  literal = text_literal,
  storage = function(x) bquote(as.character(pg_typeof(.(x))))
)

spark_dialect <- list(
  key = function(x, column) {
    switch(
      column$kind,
      date = bquote(as.numeric(unix_date(.(x)))),
      datetime = bquote(as.numeric(unix_micros(.(x)))),
      number = bquote(as.numeric(.(x)))
    )
  },
  open_key = NULL,
  count_missing = sql_count_missing,
  literal = text_literal,
  storage = NULL
)

arrow_dialect <- list(
  key = function(x, column) {
    cast <- function(x, type) bquote(cast(.(x), .(type), safe = FALSE))
    whole <- switch(
      column$kind,
      date = cast(x, arrow::int32()),
      datetime = cast(cast(x, arrow::timestamp("us", column$stored_zone)), arrow::int64()),
      number = x
    )
    cast(whole, arrow::float64())
  },
  open_key = NULL,
  count_missing = function(x) bquote(sum(is.na(.(x)))),
  literal = function(key, column) {
    if (column$kind != "datetime") {
      return(if (column$kind == "date") .Date(key) else key)
    }
    arrow::Scalar$create(key)$cast(arrow::int64())$cast(arrow::timestamp("us", column$stored_zone))
  },
  storage = NULL
)
