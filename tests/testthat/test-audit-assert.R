test_that("clean folds pass through", {
  folds <- study_folds(embargo = 2)
  expect_identical(expect_invisible(assert_no_leakage(folds)), folds)
})

test_that("each kind of leak raises its class, with the fold and its rows", {
  folds <- purged_kfold(30, 3, horizon = 2)
  raised <- function(...) {
    error <- tryCatch(assert_no_leakage(folds, ...), purgefold_error = identity)
    list(class(error)[[1]], error$id, error$rows)
  }
  expect_identical(raised(horizon = 4), list("purgefold_error_temporal_leakage", "Fold1", 12:13))
  expect_identical(raised(embargo = 1), list("purgefold_error_embargo_violation", "Fold1", 12L))
  expect_identical(
    raised(groups = c(1:29, 15)),
    list("purgefold_error_group_leakage", "Fold2", 30L)
  )
})

test_that("nothing to judge by is an error, not a pass", {
  expect_input_error(assert_no_leakage(purged_kfold(30)), "nothing to judge")
  expect_input_error(assert_no_leakage(purged_kfold(30), groups = 1:30), "nothing to judge")
  expect_input_error(
    assert_no_leakage(rsample::apparent(study_data()), horizon = 1),
    "prediction_times"
  )
})
