# What differs between the engines that hold lazy tables. A dialect is a list of settings, and of
# functions that build dplyr expressions. `x` is an expression for values of `column`.
#
# describe(times, call)     the `values` of one row of `times`, and each column's `storage` type
# key(x, column)            the key of `x`; see lazy-keys.R
# open_key(x, column)       the same, where `x` may be infinite
# literals(keys, column)    a list of constants to compare `column` with. They have the column's own
#                           type, because a column that is cast loses its indexes and statistics.
# rank_ends(cuts, column)   how many of the ascending keys `cuts` are at or before `t1`
# most_cuts                 how many cuts that can take before it is slower than fetching the ends
# skips_gaps                whether it skips data for `t < a OR t >= b`, but not for an OR of ranges
# count_missing(x)          how many of a group's `x` are missing
# estimate_distinct(x)      a quick estimate, for an engine that sorts faster than it hashes

lazy_dialect <- function(data, call) {
  if (!inherits(data, "tbl_lazy")) {
    return(arrow_dialect())
  }
  # The first class only: Redshift's connections inherit from PostgreSQL's, but its SQL differs.
  connection <- dbplyr::remote_con(data)
  engine <- if (inherits(connection, "spark_connection")) "spark" else class(connection)[[1]]
  switch(
    engine,
    duckdb_connection = duckdb_dialect(),
    PqConnection = postgres_dialect(),
    spark = spark_dialect(),
    stop_input(
      "{.arg data} must be in DuckDB, PostgreSQL or Spark, not {.cls {engine}}.",
      i = "Bring the rows into R with {.fn dplyr::collect}, or export them to Parquet.",
      call = call
    )
  )
}

# `storage(x)` is the name of the type in which the database holds `x`.
sql_dialect <- function(
  storage,
  key,
  open_key = key,
  most_cuts = Inf,
  skips_gaps = FALSE,
  estimate_distinct = NULL
) {
  list(
    describe = function(times, call) {
      args <- rlang::set_names(colnames(times))
      types <- rlang::set_names(lapply(rlang::syms(args), storage), paste0(args, "_type"))
      row <- first_rows(dplyr::mutate(times, !!!types), 1, call)
      list(values = row[args], storage = lapply(args, function(arg) row[[paste0(arg, "_type")]]))
    },
    key = key,
    open_key = open_key,
    literals = function(keys, column) lapply(sql_literals(keys, column), dbplyr::sql),
    # This is written as text because dbplyr would take many seconds to translate 10,000 cases.
    rank_ends = function(cuts, column) {
      branch <- function(...) sprintf("CASE WHEN t1 < %s THEN %s ELSE %s END", ...)
      dbplyr::sql(as.character(search_tree(sql_literals(cuts, column), branch)))
    },
    most_cuts = most_cuts,
    skips_gaps = skips_gaps,
    # dplyr has no word for SQL's COUNT(x), which is much faster than a sum of tests.
    count_missing = function(x) bquote(n() - COUNT(.(x))),
    estimate_distinct = estimate_distinct
  )
}

# A binary search among `cuts`. `branch(cut, if_before, otherwise)` makes one step of it.
search_tree <- function(cuts, branch, low = 0L, high = length(cuts)) {
  if (low == high) {
    return(low)
  }
  middle <- (low + high + 1L) %/% 2L
  branch(
    cuts[[middle]],
    search_tree(cuts, branch, low, middle - 1L),
    search_tree(cuts, branch, middle, high)
  )
}

# dbplyr would write a whole number as a decimal, and a date-time to the second only. A database
# reads quoted text as the type of the column that it is compared with.
sql_literals <- function(keys, column) {
  if (column$kind == "number") {
    return(sprintf("%.0f", keys))
  }
  day_text <- function(at) sprintf("%04d-%02d-%02d", at$year + 1900L, at$mon + 1L, at$mday)
  if (column$kind == "date") {
    return(sprintf("'%s'", day_text(as.POSIXlt(.Date(keys)))))
  }
  times <- earliest_timestamps(keys, column)
  at <- as.POSIXlt(.POSIXct(times$microseconds %/% 1e6, "UTC"))
  sprintf(
    "'%s %02d:%02d:%02.0f.%06.0f%s+00:00'",
    day_text(at),
    at$hour,
    at$min,
    at$sec,
    times$microseconds %% 1e6,
    if (has_nanoseconds(column)) sprintf("%03.0f", times$nanoseconds) else ""
  )
}

duckdb_dialect <- function() {
  key <- function(x, column) {
    if (has_nanoseconds(column)) {
      return(bquote(ROUND(.(nanoseconds_in_keys(bquote(as.numeric(epoch_ns(.(x)))))))))
    }
    switch(
      column$kind,
      date = bquote(epoch(.(x)) / 86400),
      datetime = bquote(as.numeric(epoch_us(.(x)))),
      number = bquote(as.numeric(.(x)))
    )
  }
  sql_dialect(
    storage = function(x) bquote(typeof(.(x))),
    key = key,
    # The epoch of an infinite time is NULL.
    open_key = function(x, column) {
      if (column$kind == "number") {
        return(key(x, column))
      }
      infinite <- bquote(as.numeric(if_else(.(x) > "-infinity", "Infinity", "-Infinity")))
      bquote(coalesce(.(key(x, column)), .(infinite)))
    },
    skips_gaps = TRUE,
    estimate_distinct = function(x) bquote(approx_count_distinct(.(x)))
  )
}

# as.numeric() and round() would go through NUMERIC, which keeps only 15 digits of a double.
postgres_dialect <- function() {
  sql_dialect(
    storage = function(x) bquote(as.character(pg_typeof(.(x)))),
    key = function(x, column) {
      switch(
        column$kind,
        date = bquote(date_part("epoch", .(x)) / 86400),
        datetime = bquote(floor(date_part("epoch", .(x)) * 1e6 + 0.5)),
        number = bquote(float8(.(x)))
      )
    }
  )
}

spark_dialect <- function() {
  sql_dialect(
    storage = function(x) bquote(typeof(.(x))),
    key = function(x, column) {
      switch(
        column$kind,
        date = bquote(as.numeric(unix_date(.(x)))),
        datetime = bquote(as.numeric(unix_micros(.(x)))),
        number = bquote(as.numeric(.(x)))
      )
    },
    most_cuts = 128
  )
}

arrow_dialect <- function() {
  list(
    describe = function(times, call) {
      schema <- arrow::infer_schema(times)
      storage <- lapply(rlang::set_names(names(times)), function(arg) schema[[arg]]$type$ToString())
      list(values = first_rows(times, 1, call), storage = storage)
    },
    key = arrow_key,
    open_key = arrow_key,
    literals = arrow_literals,
    rank_ends = function(cuts, column) {
      branch <- function(cut, yes, no) bquote(if_else(t1 < .(cut), .(yes), .(no)))
      search_tree(arrow_literals(cuts, column), branch)
    },
    # Arrow works out every branch for every row.
    most_cuts = 16,
    skips_gaps = FALSE,
    count_missing = function(x) bquote(sum(is.na(.(x)))),
    estimate_distinct = NULL
  )
}

arrow_key <- function(x, column) {
  cast <- function(x, type) bquote(cast(.(x), .(type), safe = FALSE))
  whole <- switch(
    column$kind,
    date = cast(x, arrow::int32()),
    datetime = cast(x, arrow::int64()),
    number = x
  )
  units <- cast(whole, arrow::float64())
  if (!has_nanoseconds(column)) {
    return(bquote(.(units) * .(1e6 / column$per_second)))
  }
  options <- list(ndigits = 0L, round_mode = arrow::RoundMode$HALF_TOWARDS_INFINITY)
  bquote(arrow_round(.(nanoseconds_in_keys(units)), options = .(options)))
}

arrow_literals <- function(keys, column) {
  if (column$kind == "date") {
    return(as.list(.Date(keys)))
  }
  whole <- function(x) arrow::Scalar$create(x)$cast(arrow::int64())
  if (column$kind == "number") {
    return(lapply(keys, whole))
  }
  unit <- names(units_per_second)[units_per_second == column$per_second]
  zone <- if (grepl("tz=", column$storage)) sub(".*tz=(.*)]", "\\1", column$storage) else ""
  literal <- function(microseconds, nanoseconds) {
    count <- if (has_nanoseconds(column)) {
      thousands <- arrow::call_function("multiply", whole(microseconds), whole(1000))
      arrow::call_function("add", thousands, whole(nanoseconds))
    } else {
      whole(microseconds / (1e6 / column$per_second))
    }
    count$cast(arrow::timestamp(unit, zone))
  }
  times <- earliest_timestamps(keys, column)
  Map(literal, times$microseconds, times$nanoseconds)
}
