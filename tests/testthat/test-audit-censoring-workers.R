# Loading censored changes what parsnip's other models need, so it is loaded in another process.
skip_without_workers("callr", "mirai", "recipes", "survival", "tune", "workflows", "yardstick")
skip_if(!nzchar(system.file(package = "censored")), "censored is not installed")

patients <- cohort()
patients$y <- survival::Surv(patients$time, patients$status)

with_censored <- function(code, ...) {
  callr::r(args = list(substitute(code), list(...)), function(code, values) {
    loadNamespace("censored")
    set.seed(1)
    list2env(values, globalenv())
    metrics <- yardstick::metric_set(yardstick::concordance_survival)
    cox <- function(...) workflows::workflow(..., spec = parsnip::proportional_hazards())
    fit_on <- function(workflow, folds, ...) {
      control <- tune::control_resamples(save_workflow = TRUE, ...)
      tune::fit_resamples(workflow, folds, metrics = metrics, control = control)
    }
    eval(code, list(metrics = metrics, cox = cox, fit_on = fit_on), globalenv())
  })
}

test_that("no workflow trains on uncut follow-up under a clean verdict", {
  data <- transform(patients, dead = status)
  walk <- function(...) censored_folds(walk_forward, "4 years", "2 years", data = data, ...)
  verdicts <- with_censored(
    {
      verdict <- function(preprocessor, folds) {
        tryCatch(
          class(purgefold::assert_no_leakage(fit_on(cox(preprocessor), folds)))[[1]],
          purgefold_error = function(error) gsub("\\s+", " ", conditionMessage(error))
        )
      }
      c(
        verdict(y ~ risk, by_surv),
        verdict(survival::Surv(time, status) ~ risk, by_columns),
        verdict(y ~ ., by_surv),
        verdict(y ~ risk + dead, by_surv),
        verdict(y ~ risk, by_columns),
        verdict(recipes::recipe(y ~ risk, data), by_columns),
        verdict(survival::Surv(time, dead) ~ risk, by_columns),
        verdict(y ~ risk, by_horizon)
      )
    },
    data = data,
    by_surv = walk(censor = "y"),
    by_columns = walk(),
    by_horizon = walk_forward(data, 0.5, 0.2, prediction_times = entry, horizon = "1 year")
  )
  expect_identical(verdicts[1:2], rep("resample_results", 2))
  expect_match(verdicts[[3]], "`end`.*`time`")
  expect_match(verdicts[[4]], "`dead`, is among the predictors")
  expect_match(verdicts[5:6], "outcome reads `y`")
  expect_match(verdicts[[7]], "outcome reads `dead`")
  expect_match(verdicts[[8]], "evaluation_times")
})

test_that("tune fits on the cut rows, in last_fit() and on workers too", {
  split <- censored_folds(train_test_split, 0.3, data = patients, censor = "y")
  folds <- censored_folds(walk_forward, "4 years", "1 year", data = patients, censor = "y")
  fitted <- with_censored(
    {
      events <- function(fit) workflows::extract_fit_engine(fit)$nevent
      last <- purgefold::assert_no_leakage(tune::last_fit(cox(y ~ risk), split, metrics = metrics))
      mirai::daemons(2)
      fits <- fit_on(cox(y ~ risk), folds, extract = events, pkgs = "censored")
      mirai::daemons(0)
      c(events(tune::extract_workflow(last)), unlist(tune::collect_extracts(fits)$.extracts))
    },
    split = split,
    folds = folds
  )
  events <- function(split) sum(rsample::analysis(split)$y[, "status"])
  expect_equal(fitted, vapply(c(list(split), folds$splits), events, 1))
  expect_lt(events(split), sum(patients$status[split$in_id]))
})
