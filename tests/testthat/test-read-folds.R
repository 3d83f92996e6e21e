# Leaks by the oracle, from the rows that rsample itself hands to a model.
rsample_leaks <- function(splits) {
  rules <- oracle(1:160, 1:160 + 4)
  vapply(
    splits,
    function(split) {
      sum(meets(rules$overlaps, rsample::analysis(split)$row, rsample::assessment(split)$row))
    },
    1L
  )
}

audit_study <- function(folds, ...) {
  audit_splitter(folds, ..., prediction_times = "day", horizon = "4 days")
}

test_that("every kind of rset is read as rsample reads it", {
  data <- study_data()
  rsets <- list(
    rsample::vfold_cv(data, 20),
    rsample::vfold_cv(data, 3, repeats = 2),
    rsample::loo_cv(data[1:9, ]),
    rsample::bootstraps(data, 3, apparent = TRUE),
    rsample::mc_cv(data, 0.95, 3),
    rsample::rolling_origin(data, 100, 10, skip = 20, lag = 3),
    rsample::sliding_window(data, lookback = 50, assess_stop = 5, step = 40),
    rsample::sliding_period(data, day, "month"),
    rsample::validation_set(rsample::initial_validation_split(data)),
    rsample::validation_set(rsample::initial_validation_time_split(data)),
    rsample::manual_rset(
      list(rsample::initial_split(data[1:50, ]), rsample::initial_split(data[160:51, ])),
      c("a", "b")
    )
  )
  for (rset in rsets) {
    audit <- audit_study(rset)
    expect_identical(audit$leaking_rows, rsample_leaks(rset$splits))
    expect_identical(
      as.list(audit[grep("^id", names(rset), value = TRUE)]),
      as.list(rset)[-1],
      ignore_attr = TRUE
    )
    expect_true(all(is.na(audit$candidate_train_size) & is.na(audit$rows_removed_by_purge)))
  }
  expect_identical(
    audit_study(rsets[[1]]$splits[1:2])$leaking_rows,
    rsample_leaks(rsets[[1]]$splits[1:2])
  )
  expect_identical(audit_study(rsample::permutations(data, y, 2))$test_size, c(0L, 0L))
  expect_output(print(audit_study(rsets[[2]])), "Repeat2/Fold3")
})

test_that("inner folds are judged against their own data", {
  data <- study_data()
  nested <- rsample::nested_cv(
    data,
    study_folds(n_splits = 2, data = data)[1:2, ],
    rsample::vfold_cv(v = 2)
  )
  inner <- unlist(lapply(nested$inner_resamples, function(rset) rsample_leaks(rset$splits)))
  audit <- audit_splitter(nested)
  expect_identical(
    audit$id,
    c("Fold1", "Fold2", "Fold1/Fold1", "Fold1/Fold2", "Fold2/Fold1", "Fold2/Fold2")
  )
  expect_identical(audit$leaking_rows, c(0L, 0L, inner))
  expect_identical(as.vector(table(find_leaks(nested)$id)), inner)

  foreign <- rsample::nested_cv(data, rsample::mc_cv(times = 2), rsample::vfold_cv(v = 9))
  inner <- unlist(lapply(foreign$inner_resamples, function(rset) rsample_leaks(rset$splits)))
  by_vector <- audit_splitter(foreign, prediction_times = data$day, evaluation_times = data$day + 4)
  expect_identical(by_vector$leaking_rows, c(rsample_leaks(foreign$splits), inner))
})

test_that("caret's missing indexOut is the complement", {
  control <- list(method = "cv", index = list(A = 1:100, B = 61:160), indexOut = NULL)
  audit <- audit_study(control, study_data())
  expect_identical(
    as.list(audit[c("id", "test_size", "leaking_rows")]),
    list(id = c("A", "B"), test_size = c(60L, 60L), leaking_rows = c(3L, 3L))
  )
  control$indexOut <- list(104:110, 1:58)
  expect_identical(audit_study(control, study_data())$leaking_rows, c(0L, 1L))
})

test_that("mlr3's row ids are not taken for positions", {
  skip_without("mlr3")
  data <- cbind(study_data(), key = 1000L + 160:1)
  task <- mlr3::as_task_regr(mlr3::as_data_backend(data, primary_key = "key"), target = "y")
  resampling <- mlr3::rsmp("custom")
  expect_input_error(audit_splitter(resampling), "instantiate")
  resampling$instantiate(task, list(data$key[1:100]), list(data$key[101:160]))
  expect_identical(audit_study(resampling, task)$leaking_rows, 3L)
  expect_input_error(audit_study(resampling, data), "from 1 to 160")
})

test_that("plain lists keep their names", {
  folds <- list(early = list(train = 1:5, test = 6:7), late = list(train = c(9, 1), test = 10))
  expect_identical(audit_splitter(folds, purge = 1)$leaking_rows, c(1L, 1L))
  expect_identical(audit_splitter(folds, purge = 1)$id, c("early", "late"))
})

test_that("what is not a resampling object is refused", {
  expect_snapshot({
    refusal(audit_splitter(list(1:5, 6:10)))
    refusal(audit_splitter(list()))
    refusal(audit_splitter(1:5))
    refusal(audit_splitter(study_data()))
    refusal(audit_splitter(list(method = "cv", index = NULL)))
    refusal(audit_splitter(rsample::initial_validation_time_split(study_data())))
  })
})

test_that("inner rows that their columns cannot tell apart are refused", {
  data <- transform(study_data(), site = "a")
  nested <- rsample::nested_cv(
    data,
    study_folds(n_splits = 2, data = data),
    rsample::vfold_cv(v = 2)
  )
  with_inner <- function(change) {
    nested$inner_resamples <- lapply(nested$splits, function(split) {
      rsample::rolling_origin(change(rsample::analysis(split)), 40, 30, skip = 99)
    })
    audit_splitter(nested)$leaking_rows[3:4]
  }
  expect_identical(with_inner(function(rows) transform(rows, x = x / 2)), c(3L, 3L))
  expect_input_error(with_inner(function(rows) rows[order(rows$x), "site", drop = FALSE]), "inner")
})
