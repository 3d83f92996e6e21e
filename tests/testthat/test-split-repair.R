test_that("faults seen in other tools do not happen", {
  train <- function(test, n, length, ...) {
    train_of(test, n, prediction_times = seq_len(n), evaluation_times = seq_len(n) + length, ...)
  }
  # The latest test label counts, not the last.
  expect_identical(train(4:5, 10, replace(rep(1, 10), 4, 5)), c(1:3, 9:10))
  # Separate test blocks are not one span, and each has its embargo.
  expect_identical(train(c(1, 2, 11, 12), 12, 2), 4:9)
  expect_identical(train(c(1, 2, 7, 8), 12, 2, embargo = 1), c(5L, 11L, 12L))
  # The purge does not swallow the embargo, unless asked to.
  expect_identical(train(4:5, 12, 3, embargo = 2), c(1L, 10:12))
  expect_identical(train(4:5, 12, 3, embargo = 2, embargo_from = "test"), c(1L, 8:12))
  # The embargo only looks forward.
  expect_identical(train(4:5, 8, 1, embargo = 2), c(1:3, 8L))
  # The test set stays whole.
  expect_identical(
    both_of(purge_folds(list(test = 7:9), data = 9, horizon = 2)),
    list(train = list(1:5), test = list(7:9))
  )
  # A label past the end of the data is not cut short.
  expect_identical(train_of(6, 6, horizon = 3), 1:3)
})

test_that("scattered, unsorted and repeated rows agree with the oracle", {
  for (seed in 601:660) {
    case <- random_case(seed)
    given <- replicate(3, simplify = FALSE, {
      list(
        train = sample(case$n, case$n, pick(TRUE, FALSE)),
        test = sample(case$n, sample(4, 1), TRUE)
      )
    })
    folds <- split_case(function(n, ...) purge_folds(given, data = n, ...), case)
    expected <- lapply(given, function(fold) list(candidates = fold$train, test = sort(fold$test)))
    expect_oracle_folds(folds, case, expected)
  }
})

test_that("a few rows out of very many are read and written in order", {
  set.seed(1)
  times <- sample(50000)
  train <- match(c(900, 7, 7, 500, 499, 502, 501), times)
  folds <- purge_folds(
    list(train = train, test = match(500, times)),
    prediction_times = times,
    horizon = 2
  )
  expect_identical(folds[[1]]$train, sort(train[c(1:3, 6)]))
})

test_that("rsample's time splits leak on the stock panel until they are repaired", {
  stocks <- stock_panel()
  stocks <- stocks[order(stocks$date), ]
  with_labels <- function(f, folds) f(folds, prediction_times = date, evaluation_times = label_end)
  holdout <- rsample::initial_time_split(stocks)
  sliding <- rsample::sliding_index(stocks, date, lookback = 700, assess_stop = 90, step = 400)
  for (folds in list(holdout, sliding)) {
    expect_true(all(with_labels(audit_splitter, folds)$leaking_rows > 0))
    repaired <- with_labels(purge_folds, folds)
    expect_s3_class(repaired, if (is.data.frame(folds)) "rset" else "rsplit")
    expect_true(all(audit_splitter(repaired)$temporal_leakage_free))
    expect_identical(sides(repaired, "test"), sides(folds, "test"))
  }
  expect_identical(repaired$id, sliding$id)

  set.seed(1)
  random <- rsample::vfold_cv(stocks, 5)
  expect_equal(with_labels(audit_splitter, random)$final_overlap_fraction, rep(1, 5))
  expect_snapshot(refusal(with_labels(purge_folds, random)))
})

test_that("our own folds hand on their labels and spans, and stay compact", {
  folds <- study_folds(purge = 1)
  repaired <- purge_folds(folds, embargo = 3)
  expect_identical(both_of(repaired), both_of(study_folds(purge = 1, embargo = 3)))
  expect_true(is_compact(repaired) && is_compact(folds))
  expect_identical(
    both_of(purge_folds(folds, horizon = 9)),
    both_of(purged_kfold(160, purge = 1, horizon = 9))
  )
})

test_that("the audit counts what a hook removes and adds, and added leaks", {
  hook <- function(train, test) c(test[[1]] - 1, train[-(1:3)])
  folds <- purge_folds(list(list(test = 11:15)), data = 30, horizon = 3, finalize = hook)
  expect_identical(folds[[1]]$train, c(4:8, 10L, 18:30))
  audit <- audit_splitter(folds)
  expect_identical(audit$rows_removed_by_finalization, 3L)
  expect_identical(audit$rows_added_by_finalization, 1L)
  expect_identical(find_leaks(folds)$row, 10L)
})

test_that("nested folds are repaired inside and out", {
  data <- study_data(90)
  nested <- rsample::nested_cv(
    data,
    outside = rsample::rolling_origin(initial = 50, assess = 10, skip = 14),
    inside = rsample::rolling_origin(initial = 20, assess = 10, skip = 9)
  )
  repaired <- purge_folds(nested, prediction_times = day, horizon = "4 days")
  expect_s3_class(repaired, "nested_cv")
  expect_true(all(audit_splitter(repaired)$temporal_leakage_free))
  last_inner <- repaired$inner_resamples[[1]]$splits[[3]]
  expect_identical(rsample::analysis(last_inner)$row, 1:37)
  expect_identical(rsample::assessment(last_inner)$row, 41:47)
})

test_that("bad folds and hooks are refused", {
  fold <- list(list(test = 3:4))
  expect_snapshot({
    refusal(purge_folds(fold, purge = 1))
    refusal(purge_folds(fold, prediction_times = 1:10))
    refusal(purge_folds(fold, purge = 0, data = study_data(10)))
    refusal(purge_folds(fold, data = 10, finalize = "tail"))
    refusal(purge_folds(fold, data = 10, finalize = function(train, test) train + 5))
    refusal(purge_folds(fold, data = 10, finalize = function(train, test) train > 5))
    refusal(purge_folds(fold, data = 10, finalize = function(train, test) NULL))
    refusal(purge_folds(c(purged_kfold(10), purged_kfold(20))))
  })
})

test_that("a NULL span is one left out", {
  folds <- study_folds(purge = 1, embargo = 2)
  repaired <- purge_folds(folds, NULL, NULL, embargo_from = NULL)
  expect_identical(both_of(repaired), both_of(folds))
  expect_input_error(purged_kfold(10, purge = NULL, prediction_times = 1:10), "nothing to purge")
})
