walk <- function(data = cohort(), ...) {
  censored_folds(walk_forward, "4 years", "2 years", window = "expanding", data = data, ...)
}

test_that("the verdict counts the rows that were cut, and the open test labels", {
  data <- cohort()
  data$end[data$status == 0] <- Inf
  folds <- walk(data)
  count <- function(f) sum(vapply(folds$splits, f, 1))
  n_cut <- count(function(split) sum(rsample::analysis(split)$end != data$end[split$in_id]))
  n_open <- count(function(split) sum(rsample::assessment(split)$end == Inf))
  expect_output(
    print(audit_splitter(folds)),
    sprintf("No leakage.*Censored: +%d training rows.*Open: +%d test labels", n_cut, n_open)
  )
})

test_that("cuts count only for the labels and the purge that they were made for", {
  folds <- walk(purge = "30 days")
  is_clean <- function(...) all(audit_splitter(folds, ...)$temporal_leakage_free)
  expect_true(is_clean(prediction_times = entry, evaluation_times = end))
  expect_true(is_clean(purge = "10 days"))
  expect_false(is_clean(purge = "31 days"))
  expect_false(is_clean(evaluation_times = end + 1))
  longer <- purge_folds(folds, purge = "90 days")$splits[[1]]
  expect_identical(max(rsample::analysis(longer)$end), min(rsample::assessment(longer)$entry) - 90)
})

test_that("a copy of the follow-up is a leak", {
  skip_without("survival")
  data <- cohort()
  copies <- list(
    ifelse(data$status == 1, "dead", "alive"),
    log(data$time),
    round(data$time / 30.44),
    format(data$end),
    survival::Surv(data$time, data$status)
  )
  for (copy in copies) {
    data$copy <- copy
    expect_error(
      assert_no_leakage(walk(data)),
      "`copy`",
      class = "purgefold_error_temporal_leakage"
    )
  }
  folds <- walk(transform(cohort(), early = time < 500 & status == 1))
  expect_error(assert_no_leakage(folds, outcome = early), "does not cut")
  audit <- audit_splitter(folds, outcome = survival::Surv(time, status))
  expect_true(all(audit$follow_up_is_cut))
  expect_identical(audit_splitter(folds, outcome = status)$train_events, audit$train_events)
  expect_identical(audit$train_events[[1]], sum(rsample::analysis(folds$splits[[1]])$status))
})

test_that("a horizon cannot vouch for a survival outcome", {
  skip_without("survival")
  split <- train_test_split(cohort(), 0.3, prediction_times = entry, horizon = "1 year")
  expect_snapshot(refusal(audit_splitter(split, outcome = survival::Surv(time, status))))
})
