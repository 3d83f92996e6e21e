skip_on_cran()

for (engine in lazy_engines()) {
  test_that(paste("bad times get the usual errors:", engine), {
    skip_without_engine(engine)
    for (convert in list(identity, function(x) .POSIXct(86400 * as.double(x), "UTC"), as.double)) {
      rows <- transform(daily_rows(), at = convert(at), until = convert(until))
      split <- function(...) kfold_of(lazy_table(transform(rows, ...), engine))
      expect_refused(split(at = replace(at, 3:4, NA)), "`prediction_times` is missing in 2 rows")
      expect_refused(split(until = replace(until, 5, NA)), "`evaluation_times` is missing in 1 row")
      expect_refused(
        split(until = replace(until, 9, at[1])),
        "is before `prediction_times` in 1 row"
      )
    }
    expect_refused(split(at = replace(at, 1, -Inf)), "infinite")
    expect_refused(split(until = replace(until, 1, NaN)), "missing")
    expect_refused(split(until = until + 0.5), "not a whole number in 40 rows")
    expect_refused(split(at = format(at)), "dates, timestamps or whole numbers")
    expect_refused(split(until = .Date(until)), "holds dates")
    expect_refused(kfold_of(dplyr::filter(lazy_table(daily_rows(), engine), id < 0)), "no rows")
  })

  test_that(paste("any column name is only a name:", engine), {
    skip_without_engine(engine)
    rows <- daily_rows()
    table <- lazy_table(rows, engine)
    for (names in list(c("it's \"at\"; --", "{end} time"), c("t1", "t0"), c("first", "last"))) {
      renamed <- dplyr::rename(table, dplyr::all_of(rlang::set_names(c("at", "until"), names)))
      folds <- purged_kfold(
        renamed,
        3,
        prediction_times = names[[1]],
        evaluation_times = names[[2]]
      )
      expect_same_rows(kfold_of(rows), folds)
    }
  })

  test_that(paste("a query is split as its result is:", engine), {
    skip_without_engine(engine)
    prepare <- function(data) dplyr::arrange(dplyr::filter(data, id <= 30), dplyr::desc(id))
    query <- dplyr::group_by(prepare(lazy_table(daily_rows(), engine)), id)
    expect_no_warning(folds <- kfold_of(query))
    # sparklyr warns that it ignores the order as it reads the folds.
    suppressWarnings(expect_same_rows(kfold_of(daily_rows(30)), folds))
  })
}

test_that("the source is only read", {
  skip_if_not("duckdb" %in% lazy_engines())
  skip_without_engine("duckdb")
  file <- withr::local_tempfile(fileext = ".duckdb")
  writer <- connect_duckdb(file)
  DBI::dbWriteTable(writer, "days", daily_rows())
  DBI::dbDisconnect(writer)
  reader <- connect_duckdb(file, read_only = TRUE)
  folds <- kfold_of(dplyr::tbl(reader, "days"))
  expect_true(all(audit_splitter(folds)$temporal_leakage_free))
  expect_identical(DBI::dbListTables(reader), "days")

  DBI::dbDisconnect(reader)
  expect_refused(audit_splitter(folds), "Cannot read")
})

test_that("PostgreSQL is only read, and times that its connection shifts are refused", {
  skip_if_not("postgres" %in% lazy_engines(), "tools/test-servers.sh starts PostgreSQL")
  connection <- lazy_connection("postgres")
  table <- lazy_table(daily_rows(), "postgres")
  DBI::dbWithTransaction(connection, {
    DBI::dbExecute(connection, "SET TRANSACTION READ ONLY")
    expect_true(all(audit_splitter(kfold_of(table))$temporal_leakage_free))
  })
  naive <- dplyr::mutate(table, at = as.POSIXct(at), until = as.POSIXct(until))
  expect_refused(kfold_of(naive), "another time zone")
})

test_that("a connection of Redshift's driver is refused", {
  skip_if_not("postgres" %in% lazy_engines(), "tools/test-servers.sh starts PostgreSQL")
  connection <- DBI::dbConnect(RPostgres::Redshift())
  withr::defer(DBI::dbDisconnect(connection))
  table <- dplyr::tbl(connection, dplyr::sql("SELECT 1 AS at, 2 AS until"))
  expect_refused(kfold_of(table), "not <RedshiftConnection>")
})

test_that("a zone that agrees with UTC only in winter is refused", {
  skip_without_engine("duckdb")
  connection <- connect_duckdb(timezone_out = "Europe/London", tz_out_convert = "force")
  withr::defer(DBI::dbDisconnect(connection))
  days <- function(n, length) {
    query <- "SELECT i::INT AS id, TIMESTAMP '2021-03-01 09:00' + to_days(i::INT) AS at,
      TIMESTAMP '2021-03-01 09:00' + to_days(i::INT + %d) AS until FROM range(1, %d) r(i)"
    dplyr::tbl(connection, dplyr::sql(sprintf(query, length, n)))
  }
  expect_as_collected(days(20, 1), kfold_of)
  expect_refused(kfold_of(days(40, 1)), "shifts `prediction_times`")
  expect_refused(kfold_of(days(20, 10)), "shifts `evaluation_times`")
})

test_that("timestamps of any unit give the same folds", {
  skip_without_engine("duckdb")
  skip_without_engine("arrow")
  at <- .POSIXct(1.7e9 + 1:40, "UTC")
  rows <- data.frame(id = 1:40, at = at, until = at + 2)
  expected <- kfold_of(rows, purge = "500 ms")
  table <- lazy_table(rows, "duckdb")
  for (type in c("TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS", "TIMESTAMPTZ")) {
    expect_same_rows(expected, kfold_of(cast_times(table, type), purge = "500 ms"), type)
  }
  expect_refused(kfold_of(dplyr::mutate(table, at = dplyr::sql('"at"::TIMESTAMPTZ'))), "time zone")
  for (unit in c("s", "ms", "ns")) {
    type <- arrow::timestamp(unit, "UTC")
    typed <- arrow_rows(rows)$cast(arrow::schema(id = arrow::int32(), at = type, until = type))
    expect_same_rows(expected, kfold_of(typed, purge = "500 ms"), unit)
  }
})

test_that("a partitioned dataset in Parquet is split", {
  skip_without_engine("arrow")
  folder <- withr::local_tempdir()
  rows <- transform(daily_rows(), part = id %% 3)
  arrow::write_dataset(rows, folder, partitioning = "part")
  expect_same_rows(kfold_of(rows), kfold_of(arrow::open_dataset(folder)))
})

test_that("a window function sees the whole table, not one fold", {
  skip_without_engine("duckdb")
  rows <- daily_rows()
  table <- lazy_table(rows, "duckdb") |>
    dplyr::mutate(until = dplyr::lead(at, 2, order_by = at)) |>
    dplyr::filter(!is.na(until))
  expect_same_rows(kfold_of(rows[1:38, ]), kfold_of(table))
})

test_that("times are named columns of a table that can be read again", {
  skip_without_engine("duckdb")
  table <- lazy_table(daily_rows(), "duckdb")
  split <- function(...) purged_kfold(table, 3, purge = 0, ...)
  name <- "at"
  expect_length(split(prediction_times = .data[[name]]), 3)
  expect_refused(split(), "needs `prediction_times`")
  expect_refused(split(prediction_times = .row), "name a column")
  expect_refused(split(prediction_times = at + 1), "mutate")
  expect_refused(split(prediction_times = at, evaluation_times = untill), "name a column")
  expect_refused(split(prediction_times = at, evaluation_times = table$untill), "name a column")
  expect_refused(split(prediction_times = at, evaluation_times = until, horizon = 1), "not both")
  expect_refused(kfold_of(utils::head(table, 20)), "compute")
  query <- paste("SELECT * FROM", dbplyr::remote_name(table), "ORDER BY id LIMIT 20")
  limited <- dplyr::tbl(lazy_connection("duckdb"), dplyr::sql(query))
  expect_same_rows(kfold_of(daily_rows(20)), kfold_of(limited))
  expect_refused(kfold_of(dbplyr::tbl_lazy(daily_rows(), dbplyr::simulate_sqlite())), "collect")
})

test_that("a table that changes between queries is refused", {
  skip_without_engine("duckdb")
  table <- lazy_table(data.frame(at = 1:50, until = 2:51), "duckdb")
  original <- fetch
  local_mocked_bindings(fetch = function(...) {
    statement <- paste("INSERT INTO", dbplyr::remote_name(table), "VALUES (9, 10)")
    DBI::dbExecute(lazy_connection("duckdb"), statement)
    original(...)
  })
  expect_refused(kfold_of(table), "changed")
})

test_that("a random sample is refused, whatever its times", {
  skip_without_engine("duckdb")
  for (convert in list(identity, function(x) .POSIXct(60 * as.double(x), "UTC"), as.double)) {
    rows <- transform(daily_rows(200), at = convert(at), until = convert(until))
    sampled <- dplyr::slice_sample(lazy_table(rows, "duckdb"), n = 100)
    expect_refused(kfold_of(sampled), "random sample")
    expect_length(kfold_of(dplyr::compute(sampled)), 3)
  }
})

test_that("Arrow's queries still have the private fields that lazy-queries.R uses", {
  skip_without_engine("arrow")
  rows <- arrow_rows(daily_rows())
  stream <- dplyr::collapse(dplyr::filter(arrow::as_record_batch_reader(rows), id > 0))
  expect_true(is_arrow_stream(stream), label = "Finding a stream in the field `.data`")
  expect_refused(kfold_of(stream), "compute")

  unsorted <- forget_arrow_order(dplyr::arrange(rows, dplyr::desc(id)))
  expect_false(
    any(grepl("Sorted by", utils::capture.output(print(unsorted)))),
    label = "An order that outlives clearing the fields `arrange_vars` and `arrange_desc`"
  )
  expect_setequal(names(unclass(unsorted)), names(unclass(dplyr::arrange(rows, id))))
})
