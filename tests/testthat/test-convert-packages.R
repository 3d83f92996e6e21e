skip_on_cran()

test_that("caret trains and tests on exactly our rows", {
  skip_on_cran()
  skip_without("caret")
  local_partial_matching()
  data <- study_data()
  folds <- study_folds(embargo = 2)
  trained <- list()
  spy <- caret::getModelInfo("lm", regex = FALSE)[[1]]
  spy$fit <- function(x, y, ...) {
    trained[[length(trained) + 1]] <<- x$row
    stats::lm(y ~ x, cbind(x, y))
  }
  rows <- rsample::rsample2caret(folds)
  control <- caret::trainControl(
    "cv",
    index = rows$index,
    indexOut = rows$indexOut,
    savePredictions = TRUE
  )
  model <- suppressPackageStartupMessages(caret::train(
    data[c("x", "row")],
    data$y,
    spy,
    trControl = control
  ))
  expect_identical(trained[1:5], sides(folds, "train"))
  expect_identical(unname(split(model$pred$rowIndex, model$pred$Resample)), sides(folds, "test"))
  expect_identical(
    audit_splitter(model, data, prediction_times = day, horizon = 4)$leaking_rows,
    rep(0L, 5)
  )
})

test_that("xgboost trains and tests on exactly our rows", {
  skip_on_cran()
  skip_without("xgboost")
  data <- study_data()
  folds <- purged_kfold(160, 3, horizon = 4)
  rows <- as_xgboost_folds(folds)
  seen <- list()
  spy <- function(predictions, matrix) {
    seen[[length(seen) + 1]] <<- as.integer(xgboost::getinfo(matrix, "label"))
    list(metric = "none", value = 0)
  }
  xgboost::xgb.cv(
    list(nthread = 1),
    xgboost::xgb.DMatrix(as.matrix(data["x"]), label = data$row, nthread = 1),
    nrounds = 1,
    folds = rows$folds,
    train_folds = rows$train_folds,
    custom_metric = spy,
    verbose = FALSE
  )
  expect_setequal(seen, c(sides(folds, "train"), sides(folds, "test")))
})

test_that("mlr3 trains and tests on exactly our rows, whatever their ids", {
  skip_without("mlr3")
  folds <- study_folds(n_splits = 3)
  data <- data.frame(key = 1000L + 1:160, x = 0, y = 1:160)
  task <- mlr3::as_task_regr(mlr3::as_data_backend(data, primary_key = "key"), target = "y")
  utils::capture.output(
    result <- mlr3::resample(task, mlr3::lrn("regr.featureless"), as_mlr3_resampling(folds, task))
  )
  predictions <- result$predictions()
  expect_equal(lapply(predictions, function(each) each$truth), sides(folds, "test"))
  expect_equal(
    lapply(predictions, function(each) each$response[[1]]),
    lapply(sides(folds, "train"), mean)
  )
  expect_input_error(as_mlr3_resampling(purged_kfold(10), task), "160 rows")
  expect_input_error(as_mlr3_resampling(folds, data), "mlr3 task")
})

test_that("a loop gives glmnet and lightgbm exactly our rows", {
  skip_on_cran()
  skip_without("glmnet", "lightgbm")
  x <- as.matrix(study_data()[c("x", "y")])
  y <- as.double(1:160)
  for (fold in purged_kfold(160, 2, horizon = 4)) {
    expected <- if (fold$test[[1]] == 1) mean(84:160) else mean(1:77)
    lasso <- glmnet::glmnet(x[fold$train, ], y[fold$train], lambda = 1e6)
    expect_equal(predict(lasso, x[fold$test, ])[[1]], expected)
    training <- lightgbm::lgb.Dataset(x[fold$train, ], label = y[fold$train])
    settings <- list(objective = "regression", learning_rate = 1e-12, num_threads = 1)
    trees <- lightgbm::lgb.train(settings, training, 1, verbose = -1)
    expect_equal(predict(trees, x[fold$test, ])[[1]], expected)
  }
})

test_that("a splitter is called on each task that mlr3's nested tuning makes", {
  skip_without("mlr3", "mlr3tuning", "paradox", "rpart")
  local_partial_matching()
  data <- study_data()
  task <- mlr3::as_task_regr(data, target = "y")$select("x")
  inner <- as_mlr3_resampling(function(rows) {
    study_folds(n_splits = 2, data = rows[order(rows$x), ])
  })
  learner <- mlr3::lrn("regr.rpart", cp = paradox::to_tune(0.01, 0.1))
  tuner <- mlr3tuning::auto_tuner(
    mlr3tuning::tnr("grid_search", resolution = 2),
    learner,
    inner,
    mlr3::msr("regr.mse")
  )
  outer <- as_mlr3_resampling(function(rows) study_folds(n_splits = 2, data = rows), task)
  utils::capture.output(result <- mlr3::resample(task, tuner, outer, store_models = TRUE))
  used <- lapply(result$learners, function(learner) {
    resampling <- learner$tuning_instance$archive$resample_result(1)$resampling
    lapply(list(resampling$train_set(1), resampling$test_set(1)), sort)
  })
  expect_setequal(used, list(list(126:160, 84:122), list(43:77, 1:39)))
  expect_false(inner$is_instantiated)
  expect_input_error(as_mlr3_resampling(function(rows) purged_kfold(10), task), "160 rows")
})

test_that("mlr3's results are audited by their own task", {
  skip_without("mlr3")
  local_partial_matching()
  task <- mlr3::as_task_regr(study_data(), target = "y")$select("x")$filter(21:160)
  learner <- mlr3::lrn("regr.featureless")
  purged <- as_mlr3_resampling(function(rows) study_folds(n_splits = 2, data = rows))
  design <- mlr3::benchmark_grid(task, learner, list(purged, mlr3::rsmp("cv", folds = 2)))
  utils::capture.output(results <- mlr3::benchmark(design))
  audit <- function(x) audit_splitter(x, prediction_times = day, horizon = "4 days")
  expect_equal(audit(results)$temporal_leakage_free, c(TRUE, TRUE, FALSE, FALSE))
  expect_equal(audit(results$resample_result(1))$final_train_size, c(67, 67))
})
