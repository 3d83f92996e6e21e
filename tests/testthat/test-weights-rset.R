weighted_workflow <- function() workflows::add_case_weights(linear_workflow(), ".weight")

weights_of <- function(split) as.double(rsample::analysis(split)$.weight)

uneven_data <- function() transform(study_data(), end = day + sample(1:9, 160, TRUE))

uneven_folds <- function(splitter = purged_kfold, ...) {
  splitter(uneven_data(), ..., prediction_times = "day", evaluation_times = "end")
}

# The weights of these rows, counted a day at a time.
weights_by_hand <- function(rows) {
  covers <- outer(rows$day, days(1:170), `<=`) & outer(rows$end, days(1:170), `>`)
  uniqueness <- c(covers %*% (1 / pmax(colSums(covers), 1))) / rowSums(covers)
  unname(uniqueness / mean(uniqueness))
}

fit_by_hand <- function(rows) {
  weights <- weights_by_hand(rows)
  stats::lm(y ~ x + row, rows, weights = weights)
}

predict_by_hand <- function(split) {
  unname(stats::predict(fit_by_hand(rsample::analysis(split)), rsample::assessment(split)))
}

test_that("tune gives what a weighted loop does, and scores without weights", {
  skip_on_cran()
  skip_without("tune", "hardhat")
  folds <- uneven_folds(combinatorial_purged_cv, 4)
  results <- tune::fit_resamples(
    weighted_workflow(),
    add_uniqueness_weights(folds),
    metrics = rmse_only(),
    control = tune::control_resamples(save_pred = TRUE, save_workflow = TRUE)
  )
  expected <- lapply(folds$splits, predict_by_hand)
  expect_equal(lapply(results$.predictions, `[[`, ".pred"), expected)
  rmse <- function(split, predicted) sqrt(mean((rsample::assessment(split)$y - predicted)^2))
  expect_equal(tune::collect_metrics(results)$mean, mean(mapply(rmse, folds$splits, expected)))
  expect_equal(backtest_paths(results)$.pred, backtest_paths(folds, expected)$.pred)
  expect_equal(
    coef(hardhat::extract_fit_engine(tune::fit_best(results))),
    coef(fit_by_hand(uneven_data()))
  )
})

test_that("last_fit() and recipes train on the split's weights", {
  skip_without("tune", "hardhat", "recipes")
  split <- uneven_folds(train_test_split, 0.25)
  weighted <- add_uniqueness_weights(split)
  recipe <- recipes::recipe(y ~ x + row + .weight, rsample::training(weighted))
  workflow <- workflows::add_case_weights(
    workflows::workflow(recipe, parsnip::linear_reg()),
    .weight
  )
  predicted <- tune::collect_predictions(tune::last_fit(workflow, weighted))
  expect_equal(predicted$.pred, predict_by_hand(split))
})

test_that("workers train on the same weights", {
  skip_without_workers("tune", "hardhat", "callr")
  plain <- rsample::sliding_window(uneven_data(), lookback = 59, assess_stop = 20, step = 50)
  folds <- add_uniqueness_weights(plain, prediction_times = day, evaluation_times = end)
  read <- function(split) as.double(rsample::analysis(split)$.weight)
  expect_equal(
    callr::r(read, list(folds$splits[[2]])),
    weights_by_hand(rsample::analysis(plain$splits[[2]]))
  )
  skip_without("future", "future.apply")
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  folds <- uneven_folds(n_splits = 2)
  results <- tune::fit_resamples(
    weighted_workflow(),
    add_uniqueness_weights(folds),
    control = tune::control_resamples(save_pred = TRUE)
  )
  expect_equal(lapply(results$.predictions, `[[`, ".pred"), lapply(folds$splits, predict_by_hand))
})

test_that("the folds are otherwise the same, and stay compact", {
  skip_without("hardhat", "dplyr")
  data <- study_data(2000)
  folds <- study_folds(combinatorial_purged_cv, 12, data = data)
  weighted <- add_uniqueness_weights(folds, normalize = FALSE)
  expect_identical(attributes(weighted)[names(attributes(folds))], attributes(folds))
  expect_identical(both_of(weighted), both_of(folds))
  expect_equal(lapply(weighted$splits, weights_of), uniqueness_weights(folds, normalize = FALSE))
  expect_identical(unique(as.double(rsample::assessment(weighted$splits[[1]])$.weight)), 1)
  expect_s3_class(dplyr::arrange(weighted, dplyr::desc(id)), "rset")
  expect_true(is_compact(weighted))
  expect_lt(length(serialize(weighted, NULL)) - length(serialize(folds, NULL)), 30 * nrow(data))
  saved <- unserialize(serialize(weighted, NULL))
  expect_identical(weights_of(saved$splits[[7]]), weights_of(weighted$splits[[7]]))
  expect_equal(mean(weights_of(add_uniqueness_weights(weighted[2:3, ])$splits[[1]])), 1)
  expect_named(rsample::analysis(purge_folds(weighted, embargo = 2)$splits[[1]]), names(data))
})

test_that("inner and calibration splits are weighed by their own training rows", {
  skip_without("hardhat")
  expect_own_weights <- function(split) {
    expect_equal(weights_of(split), weights_by_hand(rsample::analysis(split)))
  }
  folds <- uneven_folds(n_splits = 3)
  expect_own_weights(rsample::internal_calibration_split(add_uniqueness_weights(folds)$splits[[2]]))
  nested <- rsample::nested_cv(uneven_data(), folds, rsample::vfold_cv(v = 2))
  expect_own_weights(add_uniqueness_weights(nested)$inner_resamples[[2]]$splits[[1]])
  foreign <- rsample::initial_time_split(uneven_data()[160:1, ])
  foreign <- add_uniqueness_weights(foreign, prediction_times = day, evaluation_times = end)
  expect_own_weights(rsample::internal_calibration_split(foreign, list(prop = 0.5, lag = 0)))
})

test_that("folds that cannot carry weights are refused", {
  skip_without("hardhat")
  expect_snapshot({
    refusal(add_uniqueness_weights(purged_kfold(20, horizon = 2)))
    refusal(add_uniqueness_weights(study_folds(data = cbind(study_data(), .weight = 1))))
    refusal(add_uniqueness_weights(rsample::vfold_cv(study_data()), prediction_times = day))
  })
})

test_that("folds whose follow-up is cut are refused", {
  skip_without("hardhat", "survival")
  expect_input_error(uniqueness_weights(censored_folds()), "censor")
  expect_input_error(add_uniqueness_weights(censored_folds()), "censor")
})
