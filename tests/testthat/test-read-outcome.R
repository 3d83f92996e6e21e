test_that("the outcome is averaged over the training, test and removed rows", {
  data <- study_data(60)[sample(60), ]
  data$y[data$row == 3] <- NA
  folds <- walk_forward(data, 20, 10, window = "expanding", prediction_times = day, horizon = 4)
  audit <- audit_splitter(folds, outcome = y)
  mean_of <- function(rows) mean(data$y[data$row %in% rows], na.rm = TRUE)
  starts <- vapply(sides(folds, "test"), function(rows) min(data$row[rows]), 1)
  expect_equal(audit$train_outcome_mean, vapply(starts, \(at) mean_of(1:(at - 4)), 1))
  expect_equal(audit$test_outcome_mean, vapply(starts, \(at) mean_of(at + 0:9), 1))
  expect_equal(audit$removed_outcome_mean, vapply(starts, \(at) mean_of(at - 1:3), 1))
  expect_equal(
    audit_splitter(folds[2, ], outcome = "y")$removed_outcome_mean,
    mean_of(starts[2] - 1:3)
  )
})

test_that("events are counted, and a test set with one class is flagged", {
  folds <- purged_kfold(30, 3, horizon = 3)
  died <- 1:30 %in% c(2, 9, 11, 12, 15)
  audit <- audit_splitter(folds, outcome = died)
  expect_equal(audit$train_events, c(1, 1, 5))
  expect_equal(audit$test_events, c(2, 3, 0))
  expect_equal(audit$removed_events, c(2, 1, 0))
  expect_equal(audit$test_has_one_class, c(FALSE, FALSE, TRUE))
  expect_snapshot(audit)
  expect_identical(assert_no_leakage(folds, outcome = died), folds)
  for (same in list(died + 0, factor(ifelse(died, "yes", "no")), ifelse(died, "dead", "live"))) {
    expect_equal(audit_splitter(folds, outcome = same)$test_events, c(2, 3, 0))
  }
  skip_without("knitr", "survival")
  expect_match(knitr::knit_print(audit), "test events.*2 \\(20.0%\\)")
  expect_equal(
    audit_splitter(
      folds,
      prediction_times = 1:30,
      evaluation_times = 4:33,
      outcome = survival::Surv(1:30, died)
    )$test_events,
    c(2, 3, 0)
  )
})

test_that("inner folds and folds made elsewhere have their outcome too", {
  expect_equal(
    audit_splitter(list(train = 1:2, test = 5:6), 6, outcome = 1:6)$removed_outcome_mean,
    3.5
  )
  data <- study_data(40)
  nested <- rsample::nested_cv(
    data,
    study_folds(n_splits = 2, data = data),
    rsample::vfold_cv(v = 2)
  )
  tested <- rsample::assessment(nested$inner_resamples[[1]]$splits[[1]])
  expect_equal(audit_splitter(nested, outcome = data$y)$test_outcome_mean[[3]], mean(tested$y))
  expect_input_error(audit_splitter(nested, outcome = day), "numbers, classes")
  expect_input_error(audit_splitter(nested, outcome = 1:3), "40 rows")
})
