calibration_rows <- function(split) {
  inner <- rsample::internal_calibration_split(split, list())
  list(fit = rsample::analysis(inner)$row, calibrate = rsample::calibration(inner)$row)
}

test_that("the calibration set is the purged last quarter of the training rows", {
  expect_identical(
    calibration_rows(study_folds()$splits[[5]]),
    list(fit = 1:90, calibrate = 94:125)
  )
  reversed <- study_folds(data = study_data()[160:1, ])$splits[[2]]
  expect_identical(calibration_rows(reversed), list(fit = c(126:68, 29:1), calibrate = 160:130))
})

test_that("grouped folds calibrate on groups of their own", {
  folds <- study_folds(purged_group_kfold, row %% 8, 2, time_blocks = 2)
  rows <- calibration_rows(folds$splits[[1]])
  expect_length(intersect(rows$fit %% 8, rows$calibrate %% 8), 0)
  expect_false(any(meets(oracle(1:160, 1:160 + 4)$overlaps, rows$fit, rows$calibrate)))
  expect_true(all(unlist(rows) %in% folds$splits[[1]]$in_id))
})

test_that("a split that cannot be split safely says so", {
  unlabelled <- as_rset(list(list(test = 1:5)), study_data())$splits[[1]]
  expect_input_error(calibration_rows(unlabelled), "does not know its labels")
  tiny <- study_folds(train_test_split, 153)
  expect_input_error(calibration_rows(tiny), "too small")
})
