skip_on_cran()

for (engine in lazy_engines()) {
  test_that(paste("lazy folds are audited and ranged as folds in memory are:", engine), {
    for_random_folds(
      engine,
      100 + seq_len(case_count(engine)),
      function(memory, lazy, info, is_exact) {
        stricter <- pick(list(), list(purge = 5), list(embargo = 7), list(horizon = 9))
        rlang::exec(expect_same_audit, memory, lazy, !!!stricter, info = info)

        totals <- function(ranges) tapply(ranges$rows, ranges[c("id", "role")], sum)
        read <- if (is_exact) identity else totals
        expect_equal(
          read(fold_ranges(lazy)),
          read(fold_ranges(memory)),
          tolerance = 1e-15,
          info = info
        )
      }
    )
  })
}

for (engine in intersect(lazy_engines(), c("duckdb", "postgres"))) {
  test_that(paste("the audit counts the table as it is now:", engine), {
    skip_without_engine(engine)
    rows <- daily_rows(30)
    table <- lazy_table(rows, engine)
    change <- function(statement) {
      DBI::dbExecute(lazy_connection(engine), sprintf(statement, dbplyr::remote_name(table)))
    }
    folds <- kfold_of(table)
    expect_identical(assert_no_leakage(folds), folds)

    # A late row of the second block has a label that runs five days into the third.
    change(
      "INSERT INTO %s VALUES (31, '2024-01-15', '2024-01-27'), (32, '2024-06-01', '2024-06-02')"
    )
    audit <- audit_splitter(folds)
    expect_identical(audit$test_size, c(10L, 11L, 10L))
    expect_identical(audit$leaking_rows, c(0L, 4L, 0L))
    expect_identical(audit$final_train_size, lengths(lapply(folds, function(x) lazy_ids(x$train))))
    expect_error(assert_no_leakage(folds), class = "purgefold_error_temporal_leakage")

    change("DELETE FROM %s WHERE id > 20")
    expect_identical(audit_splitter(folds)$test_size, c(10L, 10L, 0L))
    expect_identical(audit_splitter(folds[[2]])$rows_removed_by_finalization, 9L)

    change("UPDATE %s SET until = NULL WHERE id = 1")
    expect_refused(audit_splitter(folds), "missing in 1 row")
  })
}

test_that("an audit that the filters cannot answer is refused", {
  skip_without_engine("duckdb")
  table <- lazy_table(transform(daily_rows(), later = until + 5), "duckdb")
  folds <- kfold_of(table)
  expect_refused(audit_splitter(folds, evaluation_times = later), "Split the table again")
  expect_refused(audit_splitter(folds, table), "leave `data` out")
  expect_refused(audit_splitter(folds, groups = id), "collect")
  expect_refused(audit_splitter(c(folds, kfold_of(table))), "several calls")

  folds[[1]]$train <- table
  expect_refused(audit_splitter(folds), "edited")
  expect_refused(audit_splitter(folds[[1]]), "resampling object")
})

test_that("folds made by a horizon can be judged by a column of label ends", {
  skip_without_engine("duckdb")
  rows <- daily_rows()
  leaks <- function(data) {
    folds <- purged_kfold(data, 3, prediction_times = at, horizon = "1 day")
    audit_splitter(folds, evaluation_times = until)$leaking_rows
  }
  expect_identical(leaks(lazy_table(rows, "duckdb")), c(1L, 2L, 1L))
})
