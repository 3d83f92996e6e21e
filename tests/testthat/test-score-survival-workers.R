skip_without_workers("callr", "tune", "parsnip", "workflows", "yardstick", "recipes", "survival")
# Loading censored would make every later rpart model ask for its packages, so it gets a process of
# its own.
skip_if_not(nzchar(system.file(package = "censored")), "censored is not installed")

test_that("Cox models on walk-forward folds are scored as yardstick scores them", {
  set.seed(1)
  patients <- data.frame(entry = days(1:400 * 3), age = rnorm(400), noise = rnorm(400))
  lives <- ceiling(rexp(400, exp(patients$age) / 15))
  patients$outcome <- survival::Surv(pmin(lives, 30), lives <= 30)
  patients$end <- patients$entry + pmin(lives, 30)
  folds <- walk_forward(
    patients,
    200,
    100,
    prediction_times = entry,
    evaluation_times = end,
    censor = outcome
  )
  metrics <- yardstick::metric_set(
    yardstick::brier_survival,
    yardstick::roc_auc_survival,
    yardstick::concordance_survival
  )
  fit_all <- function(patients, folds, metrics) {
    loadNamespace("censored")
    set.seed(1)
    sorting <- recipes::step_arrange(recipes::recipe(outcome ~ age, patients), age)
    inputs <- list(useful = outcome ~ age, useless = outcome ~ noise, sorting = sorting)
    lapply(inputs, function(input) {
      tune::fit_resamples(
        workflows::workflow(input, parsnip::proportional_hazards()),
        folds,
        metrics = metrics,
        eval_time = c(10, 20),
        control = tune::control_resamples(save_pred = TRUE)
      )
    })
  }
  fits <- callr::r(fit_all, list(patients, folds, metrics))
  predictions <- vctrs::vec_rbind(!!!fits$useful$.predictions)
  expected <- metrics(predictions, outcome, .pred, estimate = .pred_time)
  expected <- expected[!expected$.eval_time %in% 20, ]
  table <- as_predictions(
    predictions,
    outcome,
    c(.pred, .pred_time),
    prediction_times = patients$entry[.row],
    horizon = 1
  )
  for (i in 1:3) {
    found <- compared(fits[1:2], metric = expected$.metric[[i]], over = "rows", block = 20)
    expect_equal(found$estimate[[1]], expected$.estimate[[i]])
    expect_identical(found$in_best_set, c(TRUE, FALSE))
    alone <- compared(table, metric = expected$.metric[[i]], block = 50)
    expect_equal(alone$estimate, expected$.estimate[[i]])
  }
  # A missing curve is left out, and not scored as a perfect one.
  predictions$.pred[[1]]$.pred_survival <- NA_real_
  expect_output(
    print(as_predictions(predictions, outcome, .pred, prediction_times = .row, horizon = 1)),
    "Left out: 1 forecast"
  )
  expect_input_error(compare_models(fits$sorting), "sorts or samples rows")
})
