test_that("caret's folds number the rows that na.omit left", {
  skip_on_cran()
  skip_without("caret")
  local_partial_matching()
  data <- transform(study_data(), x = replace(x, c(2, 99), NA))
  control <- caret::trainControl(
    "cv",
    index = list(1:95),
    indexOut = list(99:110),
    savePredictions = TRUE
  )
  model <- suppressPackageStartupMessages(caret::train(
    y ~ x,
    data,
    method = "lm",
    trControl = control,
    na.action = na.omit
  ))
  expect_identical(both_of(model), list(train = list(c(1L, 3:96)), test = list(101:112)))
  expect_identical(model$pred$obs, data$y[101:112])
  expect_identical(both_of(fold_indices(model, na.omit(data)))$test, list(99:110))
  model$call$subset <- quote(x > 0)
  expect_input_error(audit_splitter(model), "subset")
})

test_that("caret's time slices test their own horizon", {
  skip_without("caret")
  slices <- caret::createTimeSlices(1:100, 50, 10, skip = 19)
  control <- list(
    method = "timeslice",
    initialWindow = 50,
    horizon = 10,
    skip = 19,
    index = slices$train
  )
  expect_identical(sides(control, "test"), unname(slices$test))
  expect_input_error(fold_indices(control[c("method", "index")]), "initialWindow")
})

test_that("xgboost trains on the other folds' test rows, unless it has train_folds", {
  folds <- purged_kfold(60, 3, purge = 2)
  expect_identical(both_of(as_xgboost_folds(folds)), both_of(folds))
  expect_identical(
    sides(list(folds = list(1:3, 8:9, 5L)), "train"),
    list(c(5L, 8:9), c(1:3, 5L), c(1:3, 8:9))
  )
  expect_input_error(fold_indices(list(folds = list(1, 2), train_folds = list(2))), "one length")
})

test_that("mlr3's row ids are mapped once", {
  skip_without("mlr3")
  task <- mlr3::as_task_regr(study_data(30)[c("x", "y")], target = "y")$filter(3:30)
  resampling <- mlr3::rsmp("custom")$instantiate(task, list(3:10), list(15:20))
  expect_identical(as_mlr3_resampling(resampling, task)$train_set(1), 3:10)
})

test_that("combined folds are all read, or refused", {
  folds <- purged_kfold(100, 5, purge = 0)
  holdout <- train_test_split(100, 20, horizon = 5)
  expect_identical(
    audit_splitter(c(folds, holdout), horizon = 5)$leaking_rows,
    c(4L, 8L, 8L, 8L, 4L, 0L)
  )
  expect_identical(audit_splitter(c(holdout, holdout))$test_size, c(20L, 20L))
  expect_input_error(audit_splitter(c(lapply(folds, identity), holdout)), "among other folds")
  expect_input_error(audit_splitter(c(list(train = 1, test = 2), holdout)), "among other folds")
  expect_input_error(c(folds, study_folds()), "fold_indices")
})

test_that("a lone side is fine, but a misspelt one is refused", {
  expect_identical(sides(fold_indices(list(list(train = 1:6)), 10), "test"), list(7:10))
  expect_input_error(fold_indices(list(list(training = 1:3, test = 8:10)), 10), "training")
  expect_input_error(fold_indices(list(train = 1:3, testing = 8:10), 10), "testing")
})

test_that("folds that come back from workers are one set again", {
  send <- function(folds) lapply(folds, function(fold) unserialize(serialize(fold, NULL)))
  folds <- purge_folds(study_folds(), embargo = 2)
  expect_identical(both_of(as_rset(send(fold_indices(folds)), study_data())), both_of(folds))
  expect_identical(both_of(purge_folds(send(folds$splits))), both_of(folds))
})

test_that("a repair keeps what rsample and tune read from an rset", {
  set <- rsample::validation_set(rsample::initial_validation_time_split(study_data()))
  attr(set, ".resample_weights") <- 1
  repaired <- purge_folds(set, prediction_times = day, horizon = 5)
  expect_identical(rsample::validation(repaired$splits[[1]])$row, 97:128)
  expect_identical(
    attributes(repaired)[c(".resample_weights", "origin_3way")],
    attributes(set)[c(".resample_weights", "origin_3way")]
  )
  expect_s3_class(repaired, "validation_set")
})

test_that("inner rows keep the labels and spans that they have in the outer folds", {
  for (seed in 1201:1225) {
    case <- random_case(seed)
    data <- data.frame(row = seq_len(case$n))
    outer <- split_case(
      function(n, ...) {
        purge_folds(list(list(train = sample(n, n / 2), test = integer())), data = n, ...)
      },
      case
    )
    outer[[1]]$test <- 1L
    outside <- as_rset(outer, data)
    nested <- rsample::nested_cv(data, outside, rsample::mc_cv(prop = 0.8, times = 2))
    rows <- function(split, side) as.data.frame(split, data = side)$row
    found <- function(pairs) {
      vapply(nested$inner_resamples[[1]]$splits, FUN.VALUE = 1L, function(split) {
        sum(meets(pairs, rows(split, "analysis"), rows(split, "assessment")))
      })
    }
    audit <- audit_splitter(nested)[-1, ]
    expect_identical(audit$leaking_rows, found(case$rules$overlaps))
    expect_identical(audit$embargo_respected %in% FALSE, found(case$rules$embargoes) > 0)
  }
})

test_that("inner folds made here are held to the outer labels, and keep their embargo in a repair", {
  outer <- study_folds(n_splits = 2)
  nested <- rsample::nested_cv(
    study_data(),
    outer,
    purged_kfold(n_splits = 2, purge = 0, embargo = 5, prediction_times = day)
  )
  expect_identical(audit_splitter(nested)$leaking_rows, c(0L, 0L, 0L, 3L, 0L, 3L))
  repaired <- purge_folds(nested)
  expect_identical(audit_splitter(repaired)$embargo_respected, c(NA, NA, rep(TRUE, 4)))
  expect_identical(rsample::analysis(repaired$inner_resamples[[2]]$splits[[1]])$row, 48:77)
})

test_that("inner folds are found in the outer data, however their splitter ordered it", {
  data <- study_data()[c(81:160, 1:80), ]
  outer <- study_folds(n_splits = 2, data = data)
  by_x <- function(data) {
    rsample::sliding_window(data[order(data$x), ], lookback = 29, assess_stop = 3, step = 99)
  }
  nested <- rsample::nested_cv(data, outer, by_x())
  rules <- oracle(1:160, 1:160 + 4)
  expected <- vapply(nested$inner_resamples, FUN.VALUE = 1L, function(inner) {
    sum(meets(
      rules$overlaps,
      rsample::analysis(inner$splits[[1]])$row,
      rsample::assessment(inner$splits[[1]])$row
    ))
  })
  expect_identical(audit_splitter(nested)$leaking_rows, c(0L, 0L, expected))
  repaired <- unserialize(serialize(purge_folds(nested), NULL))
  expect_identical(audit_splitter(repaired)$final_train_size[3:4], 30L - expected)

  outer$inner_resamples <- lapply(outer$splits, purged_kfold, 2)
  expect_identical(audit_splitter(purge_folds(outer))$leaking_rows, rep(0L, 6))
  outer$inner_resamples <- rev(outer$inner_resamples)
  expect_input_error(audit_splitter(outer), "not made of its training rows")
})
