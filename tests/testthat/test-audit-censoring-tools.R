skip_on_cran()
skip_without("censored", "recipes", "survival", "tune", "workflows", "yardstick")
local_partial_matching()
loadNamespace("censored")

patients <- function() {
  data <- cohort()
  data$y <- survival::Surv(data$time, data$status)
  data
}

cox <- function(...) workflows::workflow(..., spec = parsnip::proportional_hazards())

fit_on <- function(workflow, folds, ...) {
  set.seed(1)
  suppressMessages(suppressWarnings(tune::fit_resamples(
    workflow,
    folds,
    metrics = yardstick::metric_set(yardstick::concordance_survival),
    control = tune::control_resamples(save_workflow = TRUE, ...)
  )))
}

test_that("no workflow trains on uncut follow-up under a clean verdict", {
  data <- transform(patients(), dead = status)
  by_surv <- censored_folds(walk_forward, "4 years", "2 years", data = data, censor = "y")
  by_columns <- censored_folds(walk_forward, "4 years", "2 years", data = data)
  verdict <- function(workflow, folds) toString(audit_verdict(audit_splitter(fit_on(workflow, folds))))
  expect_match(verdict(cox(y ~ x), by_surv), "No leakage")
  expect_match(verdict(cox(y ~ .), by_surv), "`end`.*`time`")
  expect_match(verdict(cox(y ~ x + dead), by_surv), "`dead`, is among the predictors")
  expect_match(verdict(cox(y ~ x), by_columns), "outcome reads `y`")
  expect_match(verdict(cox(recipes::recipe(y ~ x, data)), by_columns), "outcome reads `y`")
  expect_match(verdict(cox(survival::Surv(time, status) ~ x), by_columns), "No leakage")
  expect_match(verdict(cox(survival::Surv(time, dead) ~ x), by_columns), "outcome reads `dead`")
  by_horizon <- walk_forward(data, "4 years", "2 years", prediction_times = entry, horizon = "1 year")
  expect_input_error(verdict(cox(y ~ x), by_horizon), "evaluation_times")
})

test_that("tune fits on the cut rows, in last_fit() and on workers too", {
  split <- censored_folds(train_test_split, 0.3, data = patients(), censor = "y")
  events <- function(fit) workflows::extract_fit_engine(fit)$nevent
  expected <- sum(rsample::training(split)$y[, "status"])
  expect_lt(expected, sum(split$data$status[split$in_id]))
  metrics <- yardstick::metric_set(yardstick::concordance_survival)
  set.seed(1)
  last <- tune::last_fit(cox(y ~ x), split, metrics = metrics)
  expect_equal(events(tune::extract_workflow(last)), expected)
  expect_no_error(assert_no_leakage(last))

  skip_without_workers("mirai")
  folds <- censored_folds(walk_forward, "4 years", "1 year", data = patients(), censor = "y")
  expected <- vapply(folds$splits, function(split) sum(rsample::analysis(split)$y[, "status"]), 1)
  mirai::daemons(2)
  withr::defer(mirai::daemons(0))
  environment(events) <- globalenv()
  fits <- fit_on(cox(y ~ x), folds, extract = events, pkgs = "censored")
  expect_equal(unlist(tune::collect_extracts(fits)$.extracts), expected)
})
