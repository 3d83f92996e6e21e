skip_on_cran()
skip_without("yardstick")

test_that("fable's forecasts get fable's own accuracy, with holes and unequal histories", {
  skip_without("fable", "tsibble", "dplyr")
  fable_tool <- function(name) getExportedValue("fabletools", name)
  deaths <- tsibble::as_tsibble(cbind(mdeaths, fdeaths))
  windows <- tsibble::stretch_tsibble(deaths, .init = 8)
  # The seasonal model cannot forecast from less than a year.
  fits <- suppressWarnings(fable_tool("model")(
    windows,
    naive = fable::NAIVE(value),
    seasonal = fable::SNAIVE(value)
  ))
  made <- suppressWarnings(fable_tool("forecast")(fits, h = 2))
  rows <- dplyr::left_join(made, dplyr::rename(deaths, actual = value), by = c("key", "index"))
  rows$origin <- min(deaths$index) + 6 + rows$.id
  forecasts <- as_predictions(
    rows,
    actual,
    .mean,
    model = .model,
    prediction_times = origin,
    evaluation_times = index,
    series = key
  )
  expect_output(print(forecasts), "seasonal lacks")
  found <- compare_models(forecasts, metric = "mae", by = key)
  lost <- with(rows, paste(.id, key, index)[is.na(.mean)])
  shared <- dplyr::filter(made, !paste(.id, key, index) %in% lost)
  expected <- suppressWarnings(fable_tool("accuracy")(shared, deaths))
  lines <- match(paste(found$key, found$model), paste(expected$key, expected$.model))
  expect_equal(found$estimate, expected$MAE[lines])
  expect_input_error(
    as_predictions(rows, actual, value, prediction_times = origin, horizon = 1),
    "give .mean"
  )
})

test_that("mlr3's predictions get mlr3's own pooled score", {
  skip_without("mlr3", "rpart")
  logger <- asNamespace("lgr")$get_logger("mlr3")
  threshold <- logger$threshold
  logger$set_threshold("off")
  withr::defer(logger$set_threshold(threshold))
  data <- signal_data(400)
  task <- mlr3::as_task_classif(data[c("event", "x", "z")], "event", positive = "yes")
  predict_with <- function(learner, train) {
    folds <- walk_forward(400, train, 50, prediction_times = data$day, horizon = 1)
    learner <- mlr3::lrn(learner, predict_type = "prob")
    mlr3::resample(task, learner, as_mlr3_resampling(folds, task))$prediction()
  }
  made <- list(
    tree = predict_with("classif.rpart", 200),
    none = predict_with("classif.featureless", 100)
  )
  rows <- vctrs::vec_rbind(!!!lapply(made, data.table::as.data.table), .names_to = "learner")
  forecasts <- as_predictions(
    rows,
    truth,
    c(response, prob.no, prob.yes),
    model = learner,
    prediction_times = data$day[row_ids],
    horizon = 1
  )
  expect_output(print(forecasts), "tree lacks 100")
  measures <- c(roc_auc = "classif.auc", brier_class = "classif.bbrier", accuracy = "classif.acc")
  for (name in names(measures)) {
    found <- compared(forecasts, metric = name)
    expect_equal(found$estimate[[2]], unname(made$tree$score(mlr3::msr(measures[[name]]))))
  }
})
