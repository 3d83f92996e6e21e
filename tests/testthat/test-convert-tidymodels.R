skip_on_cran()

skip_without("tune", "parsnip", "workflows", "yardstick", "hardhat", "rpart")

watched <- function(control = tune::control_grid, ...) {
  control(extract = fitted_rows, save_pred = TRUE, ...)
}

test_that("fit_resamples() and last_fit() use exactly our rows", {
  folds <- study_folds(embargo = 2)
  results <- tune::fit_resamples(linear_workflow(), folds, control = watched())
  expect_rows_used(results, folds)
  expect_true(is_compact(folds) && is_compact(results))
  expect_identical(audit_splitter(results), audit_splitter(folds), ignore_attr = "settings")

  final <- tune::last_fit(linear_workflow(), study_folds(train_test_split, 20))
  expect_identical(fitted_rows(tune::extract_workflow(final)), 1:137)
  expect_identical(tune::collect_predictions(final)$.row, 141:160)
})

test_that("tune runs with the package not attached", {
  skip_without_workers("callr")
  rows <- callr::r(args = list(study_data(), fitted_rows), function(data, fitted_rows) {
    set.seed(1)
    workflow <- workflows::workflow(y ~ x + row, parsnip::linear_reg())
    folds <- purgefold::purged_kfold(data, 2, prediction_times = day, horizon = 4)
    split <- purgefold::train_test_split(data, 20, prediction_times = day, horizon = 4)
    results <- tune::fit_resamples(
      workflow,
      folds,
      control = tune::control_grid(extract = fitted_rows)
    )
    list(
      results$.extracts[[2]]$.extracts[[1]],
      fitted_rows(tune::last_fit(workflow, split)$.workflow[[1]])
    )
  })
  expect_identical(rows, list(1:77, 1:137))
})

test_that("Bayesian search uses exactly our rows", {
  skip_on_cran()
  local_partial_matching()
  folds <- study_folds(n_splits = 3)
  results <- suppressMessages(tune::tune_bayes(
    tree_workflow(),
    folds,
    iter = 2,
    initial = 4,
    metrics = rmse_only(),
    control = watched(tune::control_bayes)
  ))
  expect_rows_used(results, folds)
  expect_identical(audit_splitter(results)$id, folds$id)
  expect_identical(nrow(backtest_paths(results)), 160L * 6L)
  expect_true(is_compact(folds))
})

test_that("racing uses exactly our rows, and its dropped models make no paths", {
  skip_on_cran()
  skip_without("finetune", "lme4")
  folds <- study_folds(combinatorial_purged_cv, 5)
  results <- suppressMessages(finetune::tune_race_anova(
    tree_workflow(),
    folds,
    grid = data.frame(min_n = c(2, 3, 150, 200)),
    metrics = rmse_only(),
    control = watched(finetune::control_race)
  ))
  expect_rows_used(results, folds)
  expect_true(is_compact(folds))
  expect_input_error(backtest_paths(results), "lack predictions from .* folds: Fold")
})

test_that("workflow sets use exactly our rows, and tell our folds apart", {
  skip_on_cran()
  skip_without("workflowsets", "dplyr")
  fit_set <- function(folds, formulas) {
    set <- workflowsets::workflow_set(formulas, list(lm = parsnip::linear_reg()))
    workflowsets::workflow_map(set, "fit_resamples", resamples = folds, control = watched())
  }
  folds <- study_folds(n_splits = 2)
  set <- fit_set(folds, list(a = y ~ row, b = y ~ x + row))
  for (results in set$result) {
    expect_rows_used(results, folds)
  }
  expect_s3_class(dplyr::bind_rows(set, fit_set(folds, list(c = y ~ row))), "workflow_set")
  other <- fit_set(study_folds(n_splits = 2, embargo = 1), list(c = y ~ row))
  expect_false(inherits(dplyr::bind_rows(set, other), "workflow_set"))
})

test_that("inner folds tune on their own rows", {
  skip_on_cran()
  nested <- rsample::nested_cv(
    study_data(),
    study_folds(n_splits = 2),
    purged_kfold(n_splits = 2, prediction_times = day, horizon = "4 days")
  )
  inner <- nested$inner_resamples[[1]]
  results <- tune::fit_resamples(linear_workflow(), inner, control = watched())
  expect_rows_used(results, inner, train = list(126:160, 84:119))
})

calibrated_workflow <- function(workflow) {
  tailor <- tailor::adjust_numeric_calibration(tailor::tailor(), "linear", smooth = FALSE)
  workflows::add_tailor(workflow, tailor)
}

test_that("a calibrating tailor fits on the purged inner split", {
  skip_on_cran()
  skip_without("tailor", "probably", "mgcv")
  workflow <- calibrated_workflow(linear_workflow())
  folds <- study_folds(n_splits = 2)
  results <- tune::fit_resamples(workflow, folds, control = watched())
  expect_rows_used(results, folds, train = list(84:137, 1:54))
  final <- tune::last_fit(workflow, study_folds(train_test_split, 20))
  expect_identical(fitted_rows(tune::extract_workflow(final)), 1:99)
})

# Calibration needs our methods on the worker, and the process ids show that workers did the work.
expect_same_on_workers <- function(start_workers) {
  report <- function(fit) list(as.integer(hardhat::extract_mold(fit)$predictors$row), Sys.getpid())
  environment(report) <- baseenv()
  run <- function() {
    results <- tune::tune_grid(
      calibrated_workflow(tree_workflow()),
      study_folds(n_splits = 2),
      grid = data.frame(min_n = c(5, 20)),
      metrics = rmse_only(),
      control = tune::control_grid(extract = report, save_pred = TRUE)
    )
    extracts <- tune::collect_extracts(results)$.extracts
    list(
      paths = backtest_paths(results),
      rows = lapply(extracts, `[[`, 1),
      pids = vapply(extracts, `[[`, 1L, 2)
    )
  }
  alone <- run()
  start_workers()
  shared <- run()
  testthat::expect_false(any(shared$pids == Sys.getpid()))
  testthat::expect_identical(shared$rows, alone$rows)
  testthat::expect_equal(shared$paths, alone$paths)
}

test_that("mirai workers give the same results", {
  skip_without_workers("mirai", "tailor", "probably", "mgcv")
  withr::defer(mirai::daemons(0))
  expect_same_on_workers(function() mirai::daemons(2))
})

test_that("future workers give the same results", {
  skip_without_workers("future", "future.apply", "tailor", "probably", "mgcv")
  withr::defer(future::plan("sequential"))
  expect_same_on_workers(function() future::plan("multisession", workers = 2))
})

test_that("a study runs from a grid through paths to overfitting statistics", {
  data <- study_data(240)
  folds <- study_folds(combinatorial_purged_cv, 4, data = data)
  results <- tune::tune_grid(
    tree_workflow(),
    folds,
    grid = data.frame(min_n = c(4, 10, 30)),
    metrics = rmse_only(),
    control = watched()
  )
  expect_rows_used(results, folds)
  paths <- backtest_paths(results)
  expect_identical(nrow(paths), 3L * 3L * 240L)
  joined <- merge(paths, tune::collect_predictions(results), by = c("id", ".row", ".config"))
  expect_identical(joined$.pred.x, joined$.pred.y)
  expect_identical(backtest_paths(results[c(6, 2, 4, 1, 5, 3), ]), paths)
  expect_identical(nrow(path_metrics(paths, sign(.pred) * y / 100)), 9L)

  first <- paths[paths$path == 1, ]
  trials <- matrix(sign(first$.pred) * first$y / 100, ncol = 3)
  sharpes <- colMeans(trials) / apply(trials, 2, sd)
  best <- trials[, which.max(sharpes)]
  expect_equal(
    deflated_sharpe_ratio(best, trials = trials),
    probabilistic_sharpe_ratio(best, sd(sharpes) * sqrt(min_backtest_length(3)))
  )
  expect_equal(
    probability_of_backtest_overfitting(trials, 4)$splits$rank,
    oracle_pbo(trials, 4)$rank
  )

  results$.predictions <- NULL
  expect_input_error(backtest_paths(results), "save_pred")
})

test_that("uniqueness weights work as case weights", {
  folds <- study_folds()
  training <- rsample::analysis(folds$splits[[2]])
  weights <- uniqueness_weights(folds)[[2]]
  fit <- parsnip::fit(
    parsnip::linear_reg(),
    y ~ x,
    training,
    case_weights = hardhat::importance_weights(weights)
  )
  # Each label covers its own day and the next three.
  covers <- outer(training$row, 1:163, function(row, day) day >= row & day < row + 4)
  by_hand <- c(covers %*% (1 / pmax(colSums(covers), 1))) / rowSums(covers)
  expect_equal(coef(fit$fit), coef(lm(y ~ x, training, weights = by_hand)))
  expect_false(isTRUE(all.equal(coef(fit$fit), coef(lm(y ~ x, training)))))
})
