skip_on_cran()

for (engine in lazy_engines()) {
  test_that(paste("lazy folds hold the rows of folds in memory:", engine), {
    for_random_folds(engine, seq_len(case_count(engine)), expect_same_rows)
  })

  test_that(paste("a microsecond decides whether a label overlaps:", engine), {
    skip_without_engine(engine)
    at <- .POSIXct(1730613600 + 1e-6 * c(-3, -2, -1, 0, 1), "America/New_York")
    rows <- data.frame(id = 1:5, at = at, until = at[c(3, 4, 5, 5, 5)])
    fold <- train_test_split(
      lazy_table(rows, engine),
      2,
      prediction_times = at,
      evaluation_times = until
    )
    expect_identical(lazy_ids(fold$train), 1:2)
    expect_identical(lazy_ids(fold$test), 4:5)
  })

  test_that(
    paste("an instant at the purge's edge is purged, and a label ending there is not:", engine),
    {
      skip_without_engine(engine)
      rows <- data.frame(id = 1:5, at = c(1, 2, 3, 3, 5), until = c(1, 3, 3, 4, 6))
      table <- lazy_table(rows, engine)
      fold <- train_test_split(table, 1, I(2), prediction_times = at, evaluation_times = until)
      expect_identical(lazy_ids(fold$train), 1:2)
    }
  )

  test_that(paste("counts along a series work on whole panels only:", engine), {
    skip_without_engine(engine)
    rows <- data.frame(
      id = 1:60,
      at = as.Date("2024-01-01") + 0:29,
      asset = rep(c("a", "b"), each = 30)
    )
    split <- function(data, ...) purged_kfold(data, 3, prediction_times = at, ...)
    table <- lazy_table(rows, engine)
    expect_same_rows(
      split(rows, horizon = 2, series = asset),
      split(table, horizon = 2, series = asset)
    )
    expect_refused(split(table, horizon = 2), "series")

    halted <- lazy_table(rows[-(8:12), ], engine)
    expect_refused(split(halted, horizon = 2, series = asset), "evaluation_times")
    expect_length(split(halted, horizon = "2 days", series = asset), 3)
  })

  test_that(paste("a series may be named by two columns:", engine), {
    skip_without_engine(engine)
    rows <- expand.grid(at = as.Date("2024-01-01") + 0:14, shop = 1:2, item = 1:2)
    rows$id <- seq_len(nrow(rows))
    split <- function(data, ...) purged_kfold(data, 3, prediction_times = at, horizon = 2, ...)
    table <- lazy_table(rows, engine)
    folds <- split(table, series = c(shop, item))
    expect_same_rows(split(rows, series = c(shop, item)), folds)
    expect_output(print(folds), "by shop, item")
    expect_refused(split(table), "series.=.c\\(shop, item\\)")
    # Each shop and each item still has every day.
    expect_refused(split(dplyr::filter(table, id != 5), series = c("shop", "item")), "1 of")
  })

  test_that(paste("a count needs no series on consecutive whole numbers:", engine), {
    skip_without_engine(engine)
    local_small_buckets()
    rows <- data.frame(id = 1:90, at = 1:90)
    split <- function(data) purged_kfold(data, 3, prediction_times = at, horizon = 4)
    folds <- split(lazy_table(rows, engine))
    expect_same_rows(split(rows), folds)
    expect_output(print(folds), "taken to be one series")
    expect_refused(split(lazy_table(rows[-40, ], engine)), "needs `series`")
  })

  test_that(paste("hundreds of windows with labels of varying length are counted:", engine), {
    skip_without_engine(engine)
    local_mocked_bindings(bucket_limits = function() list(coarse = 512, exact = 2000, held = 1e4))
    withr::local_seed(1)
    rows <- data.frame(id = 1:4000, at = sample(1e5, 4000, replace = TRUE))
    rows$until <- rows$at + sample(c(0, 0, 1:30 * 100, 1e6), 4000, replace = TRUE)
    split <- function(data) {
      walk_forward(
        data,
        600,
        15,
        purge = I(100),
        prediction_times = at,
        evaluation_times = until,
        censor = FALSE
      )
    }
    memory <- split(rows)
    lazy <- split(lazy_table(rows, engine))
    expect_gt(length(lazy), 200)
    expect_same_audit(memory, lazy, purge = I(300))
    expect_same_rows(fold_indices(memory)[c(1, 200)], lazy[c(1, 200)])
  })
}

test_that("months are whole on month-end rows", {
  skip_without_engine("duckdb")
  ends <- seq(as.Date("2020-02-01"), by = "month", length.out = 38) - 1
  rows <- data.frame(id = 1:36, at = ends[1:36], until = ends[3:38])
  split <- function(data) {
    walk_forward(
      data,
      "1 year",
      "6 months",
      purge = "1 month",
      prediction_times = at,
      evaluation_times = until
    )
  }
  expect_same_rows(split(rows), split(lazy_table(rows, "duckdb")))
})

test_that("empty and starved folds are reported by the table's rows", {
  skip_without_engine("duckdb")
  local_small_buckets()
  table <- lazy_table(data.frame(at = 1:1000), "duckdb")
  split <- function(gap) train_test_split(table, 100, I(gap), prediction_times = at)
  expect_warning(split(880), "removes 880 of 900", class = "purgefold_warning")
  expect_refused(split(900), "No training rows")
})

test_that("a model is fitted on a fold inside Spark", {
  skip_if_not("spark" %in% lazy_engines(), "tools/test-servers.sh starts Spark")
  # Only the rows that the fold must not train on stray from the line.
  rows <- transform(daily_rows(), x = as.double(id), y = ifelse(id <= 29, 3 + 2 * id, 0))
  table <- lazy_table(rows, "spark")
  fold <- train_test_split(table, 10, prediction_times = at, evaluation_times = until)
  model <- sparklyr::ml_linear_regression(fold$train, y ~ x)
  expect_equal(unname(stats::coef(model)), c(3, 2), tolerance = 1e-6)
  predicted <- dplyr::pull(sparklyr::ml_predict(model, fold$test), "prediction")
  expect_equal(sort(predicted), 3 + 2 * 31:40, tolerance = 1e-6)
})

test_that("the number of queries does not grow with the folds", {
  skip_without_engine("duckdb")
  withr::local_seed(1)
  at <- .POSIXct(1.7e9 + cumsum(stats::rexp(5e4)), "UTC")
  table <- lazy_table(data.frame(at = at, until = at + stats::runif(5e4, 0, 60)), "duckdb")
  queries <- 0
  original <- fetch
  local_mocked_bindings(fetch = function(...) {
    queries <<- queries + 1
    original(...)
  })
  count <- function(n_groups) {
    queries <<- 0
    audit_splitter(combinatorial_purged_cv(
      table,
      n_groups,
      prediction_times = at,
      evaluation_times = until
    ))
    queries
  }
  expect_lte(count(20), count(6))
})

test_that("many windows on a sketched table are each exact", {
  skip_without_engine("duckdb")
  local_mocked_bindings(bucket_limits = function() list(coarse = 512, exact = 2000, held = 1e4))
  withr::local_seed(1)
  rows <- data.frame(id = 1:5000, at = sample(1e6, 5000))
  split <- function(data) {
    walk_forward(data, 60, 5, 80, purge = 2, prediction_times = at, series = FALSE)
  }
  expect_identical(fold_ranges(split(lazy_table(rows, "duckdb"))), fold_ranges(split(rows)))
})

test_that("calendar months are exact or refused where date-times change places", {
  skip_without_engine("duckdb")
  local_small_buckets()
  at <- as.POSIXct("2023-01-01", "UTC") + 3600 * 5 * 0:400
  rows <- data.frame(id = seq_along(at), at = at, until = at + 60)
  table <- lazy_table(rows, "duckdb")
  split <- function(data, ...) {
    train_test_split(data, test_start = "2023-02-28 12:00", prediction_times = at, ...)
  }
  expect_same_rows(split(rows, horizon = "1 month"), split(table, horizon = "1 month"))
  expect_refused(split(table, gap = "1 month", evaluation_times = until), "elapsed time")
})

test_that("what cannot be pushed down is refused", {
  skip_without_engine("duckdb")
  table <- lazy_table(daily_rows(200), "duckdb")
  expect_refused(
    purged_group_kfold(table, groups = id, prediction_times = at, purge = 0),
    "collect"
  )
  expect_refused(train_test_split(table, 5, 0, groups = id, prediction_times = at), "collect")
  expect_refused(
    purged_kfold(table, prediction_times = at),
    "needs `evaluation_times` or `horizon`"
  )
  expect_refused(train_test_split(kfold_of(table)[[1]], 5), "Give its `.train`")
  expect_refused(
    combinatorial_purged_cv(table, 150, 2, purge = 0, prediction_times = at),
    "limit for a lazy table"
  )
  local_mocked_bindings(bucket_limits = function() list(coarse = 4, exact = 12, held = 100))
  expect_refused(
    walk_forward(table, 20, 5, purge = 0, window = "refill", prediction_times = at),
    "rolling"
  )
})

test_that("labels that the outcome seems to end are questioned as in memory", {
  skip_without_engine("duckdb")
  withr::local_seed(1)
  at <- as.Date("2000-01-01") + sample(1500, 900, replace = TRUE)
  rows <- data.frame(id = 1:900, at = at, until = at + pmin(stats::rgeom(900, 1 / 700), 450))
  table <- lazy_table(rows, "duckdb")
  splits <- list(
    function(data, ...) kfold_of(data, embargo = "30 days", ...),
    function(data, ...) {
      walk_forward(data, "2 years", "1 year", prediction_times = at, evaluation_times = until, ...)
    }
  )
  counts <- function(error) sub(".*(keeps .* that start).*", "\\1", conditionMessage(error))
  for (split in splits) {
    found <- expect_refused(split(table), "collect")
    expect_identical(counts(found), counts(expect_refused(split(rows), "skips")))
    expect_same_rows(split(rows, censor = FALSE), split(table, censor = FALSE))
  }
})

test_that("follow-up cannot be cut in a lazy table", {
  skip_without_engine("duckdb")
  table <- lazy_table(daily_rows(), "duckdb")
  expect_refused(kfold_of(table, censor = c(id, until)), "shortens follow-up")
  expect_length(kfold_of(table, censor = FALSE), 3)
})

for (engine in intersect(lazy_engines(), c("duckdb", "arrow"))) {
  test_that(paste("the first error ends in a call that works:", engine), {
    skip_without_engine(engine)
    stocks <- lazy_table(stock_panel(), engine)
    suggested <- function(code) {
      message <- conditionMessage(expect_refused(code, "This call needs"))
      str2lang(gsub("\u00a0", " ", sub(".*run it:", "", message)))
    }
    expect_s3_class(eval(suggested(walk_forward(stocks))), "purgefold_lazy_folds")
    expect_s3_class(eval(suggested(train_test_split(stocks))), "purgefold_lazy_fold")
    expect_identical(suggested(purged_kfold(stocks, horizon = 5))$series, quote(asset))
    expect_refused(purged_group_kfold(stocks), "collect")
    expect_refused(purged_kfold(dplyr::select(stocks, "asset")), "have no order")
  })
}
