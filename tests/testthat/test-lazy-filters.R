skip_on_cran()

# An engine can use an index, a file's statistics or a partition only if the column is not cast.

typed_rows <- function(type) {
  at <- if (type == "DATE") {
    as.Date("2024-01-01") + 1:60
  } else if (startsWith(type, "TIMESTAMP")) {
    .POSIXct(1.7e9 + 60 * 1:60, "UTC")
  } else {
    1:60 + if (type %in% c("SMALLINT", "INTEGER", "REAL")) 0 else 1.7e12
  }
  data.frame(id = 1:60, at = at, until = at + 2 * (at[[2]] - at[[1]]))
}

shared_types <- c("SMALLINT", "INTEGER", "BIGINT", "DECIMAL(18, 0)", "REAL", "DATE")

query_plan <- function(table, explain = "EXPLAIN") {
  plan <- DBI::dbGetQuery(dbplyr::remote_con(table), paste(explain, dbplyr::sql_render(table)))
  paste(plan[[ncol(plan)]], collapse = "\n")
}

# The test rows of a middle fold are one range of times, and its training rows are two.
middle_fold <- function(table) as.list(kfold_of(table)[[2]])

test_that("DuckDB filters in its scan, for every type of time", {
  skip_if_not("duckdb" %in% lazy_engines())
  skip_without_engine("duckdb")
  for (type in c(shared_types, "DOUBLE", paste0("TIMESTAMP", c("", "TZ", "_S", "_MS", "_NS")))) {
    # The driver warns, once in a session, that it rounds nanoseconds.
    table <- suppressWarnings(dplyr::compute(cast_times(
      lazy_table(typed_rows(type), "duckdb"),
      type
    )))
    for (side in middle_fold(table)) {
      plan <- query_plan(side, "EXPLAIN (FORMAT JSON)")
      expect_no_match(plan, "CAST", info = type)
      expect_match(plan, '"Filters": "(optional: )?at[<>]', info = type)
    }
  }
})

test_that("PostgreSQL uses an index, for every type of time", {
  skip_if_not("postgres" %in% lazy_engines(), "tools/test-servers.sh starts PostgreSQL")
  connection <- DBI::dbConnect(RPostgres::Postgres())
  withr::defer(DBI::dbDisconnect(connection))
  # It would rightly scan so small a table.
  DBI::dbExecute(connection, "SET enable_seqscan = off")
  for (type in c(shared_types, "DOUBLE PRECISION", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP(0)")) {
    rows <- dplyr::copy_to(connection, typed_rows(type), "rows", overwrite = TRUE)
    table <- dplyr::compute(cast_times(rows, type), indexes = list("at"))
    for (side in middle_fold(table)) {
      expect_match(query_plan(side), "Index Cond: \\(+at >=", info = type)
    }
  }
})

test_that("PostgreSQL reads only the partitions that a fold needs", {
  skip_if_not("postgres" %in% lazy_engines(), "tools/test-servers.sh starts PostgreSQL")
  connection <- lazy_connection("postgres")
  run <- function(...) DBI::dbExecute(connection, paste(...))
  run("CREATE TEMP TABLE parted (at BIGINT, until BIGINT) PARTITION BY RANGE (at)")
  run("CREATE TEMP TABLE early PARTITION OF parted FOR VALUES FROM (0) TO (1700000000045)")
  run("CREATE TEMP TABLE late PARTITION OF parted FOR VALUES FROM (1700000000045) TO (MAXVALUE)")
  run("INSERT INTO parted SELECT i, i + 2 FROM generate_series(1700000000001, 1700000000060) i")
  plan <- query_plan(middle_fold(dplyr::tbl(connection, "parted"))$test)
  expect_match(plan, "on early")
  expect_no_match(plan, "on late")
})

test_that("Spark hands its filters to Parquet, for every type of time", {
  skip_if_not("spark" %in% lazy_engines(), "tools/test-servers.sh starts Spark")
  for (type in c(shared_types, "DOUBLE", "TIMESTAMP")) {
    folder <- withr::local_tempfile()
    sparklyr::spark_write_parquet(cast_times(lazy_table(typed_rows(type), "spark"), type), folder)
    table <- sparklyr::spark_read_parquet(lazy_connection("spark"), "typed", folder, memory = FALSE)
    for (side in middle_fold(table)) {
      plan <- query_plan(side, "EXPLAIN FORMATTED")
      expect_match(plan, "PushedFilters: [^\n]*GreaterThanOrEqual\\(at,", info = type)
    }
  }
})

test_that("Arrow filters in its scan, for every type of time", {
  skip_if_not("arrow" %in% lazy_engines())
  skip_without_engine("arrow")
  types <- list(
    SMALLINT = arrow::int16(),
    INTEGER = arrow::int32(),
    BIGINT = arrow::int64(),
    BIGINT = arrow::uint64(),
    BIGINT = arrow::float64(),
    REAL = arrow::float32(),
    DATE = arrow::date32(),
    TIMESTAMP = arrow::timestamp("s"),
    TIMESTAMP = arrow::timestamp("ms", "UTC"),
    TIMESTAMP = arrow::timestamp("ns", "Asia/Tokyo")
  )
  for (i in seq_along(types)) {
    schema <- arrow::schema(id = arrow::int32(), at = types[[i]], until = types[[i]])
    table <- arrow::InMemoryDataset$create(arrow_rows(typed_rows(names(types)[[i]]))$cast(schema))
    for (side in middle_fold(table)) {
      plan <- paste(utils::capture.output(arrow::show_exec_plan(side)), collapse = "\n")
      expect_match(plan, "filter=\\(+at >=", info = types[[i]]$ToString())
      expect_no_match(plan, "cast", info = types[[i]]$ToString())
    }
  }
})
