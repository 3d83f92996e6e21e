fold_numbers <- function(folds) Map(rep, seq_along(folds), lengths(sides(folds, "test")))

test_that("paths take each block from the published folds", {
  table <- function(groups) {
    folds <- combinatorial_purged_cv(groups, groups, 2)
    matrix(backtest_paths(folds, fold_numbers(folds))$.pred, ncol = groups, byrow = TRUE)
  }
  expect_equal(table(4), rbind(c(1, 1, 2, 3), c(2, 4, 4, 5), c(3, 5, 6, 6)))
  expect_equal(
    table(6),
    rbind(
      c(1, 1, 2, 3, 4, 5),
      c(2, 6, 6, 7, 8, 9),
      c(3, 7, 10, 10, 11, 12),
      c(4, 8, 11, 13, 13, 14),
      c(5, 9, 12, 14, 15, 15)
    )
  )
})

test_that("each path has every row once, in time order, with its own prediction", {
  set.seed(1)
  times <- days(sample(30, 70, TRUE))
  folds <- combinatorial_purged_cv(70, 5, 3, purge = 0, prediction_times = times)
  predictions <- Map(function(id, rows) paste(id, rows), labels(folds), sides(folds, "test"))
  paths <- backtest_paths(folds, predictions)
  expect_named(paths, c("path", "id", ".row", "time", ".pred"))
  expect_identical(paths$.row, rep(order(times), 6))
  expect_identical(paths$time, times[paths$.row])
  expect_identical(paths$.pred, paste(paths$id, paths$.row))
  expect_identical(backtest_paths(folds[10:1], unname(rev(predictions))), paths)
  expect_identical(backtest_paths(folds, rev(predictions)), paths)

  frames <- Map(
    function(rows, values) data.frame(.row = rev(rows), .pred = rev(values)),
    sides(folds, "test"),
    predictions
  )
  expect_identical(backtest_paths(folds, frames), paths)
  expect_output(print(paths), "6 backtest paths")
})

test_that("configurations are kept apart, and clashing names are kept too", {
  folds <- purged_kfold(4, 2)
  frames <- lapply(folds, function(fold) {
    data.frame(
      .row = fold$test,
      .config = rep(c("b", "a"), each = 2),
      time = c(fold$test, -fold$test) / 100
    )
  })
  paths <- backtest_paths(folds, frames)
  expect_identical(paths$.config, rep(c("a", "b"), each = 4))
  expect_identical(paths$time_1, c(-(1:4), 1:4) / 100)
  expect_identical(path_metrics(paths, time_1)$mean_return, c(-0.025, 0.025))
})

test_that("k-fold and walk-forward give one path", {
  folds <- walk_forward(10, 4, 2)
  expect_identical(
    as.list(backtest_paths(folds, fold_numbers(folds))[c(1, 3)]),
    list(path = rep(1L, 6), .row = 5:10)
  )
  folds <- purged_kfold(6, 2)
  expect_identical(
    backtest_paths(folds, list(cbind(a = 1:3, b = 0), cbind(a = 4:6, b = 0)))$a,
    as.double(1:6)
  )
})

test_that("incomplete and overlapping paths are refused", {
  skip_on_cran()
  folds <- combinatorial_purged_cv(8, 4, 2)
  values <- fold_numbers(folds)
  frames <- lapply(folds, function(fold) data.frame(.row = fold$test))
  overlapping <- walk_forward(10, 4, 2, 1)
  expect_snapshot({
    refusal(backtest_paths(folds[-c(2, 5)], values[-c(2, 5)]))
    refusal(backtest_paths(folds, replace(values, 3, list(NULL))))
    refusal(backtest_paths(folds, replace(frames, 3, list(data.frame(.row = 1)))))
    refusal(backtest_paths(folds, replace(frames, 1, list(data.frame(.row = 1:5)))))
    refusal(backtest_paths(folds, replace(values, 3, list(1:3))))
    refusal(backtest_paths(folds, replace(values, 3, list(letters[1:4]))))
    refusal(backtest_paths(folds, values[1:2]))
    refusal(backtest_paths(folds))
    refusal(backtest_paths(overlapping, fold_numbers(overlapping)))
  })
})

test_that("predictions that cannot be joined, and paths past the limit, are refused", {
  skip_on_cran()
  folds <- purged_kfold(4, 2)
  twice <- function(...) list(data.frame(...), data.frame(...))
  expect_snapshot({
    refusal(backtest_paths(folds, list(list(1, 2), 3:4)))
    refusal(backtest_paths(folds, twice(.row = c("1", "2"))))
    refusal(backtest_paths(folds, twice(.config = c("a", "b"))))
    refusal(backtest_paths(train_test_split(4, 0), list(NULL)))
    refusal(backtest_paths(combinatorial_purged_cv(2e9), list()))
  })
})

test_that("names and ids that contradict the folds' order are refused, and others kept", {
  skip_on_cran()
  folds <- purged_kfold(20, 10, purge = 1)
  by_name <- function(names) split(1:20, rep(names, each = 2))
  with_ids <- function(ids) lapply(ids, function(id) data.frame(id = id, .pred = 1:2))
  expect_identical(backtest_paths(folds, by_name(2001:2010))$.pred, 1:20)
  expect_identical(backtest_paths(folds, by_name(letters[1:10]))$.pred, 1:20)
  expect_identical(backtest_paths(folds, with_ids(rep("a", 10)))$id_1, rep("a", 20))
  expect_named(
    backtest_paths(folds, with_ids(labels(folds))),
    c("path", "id", ".row", "time", ".pred")
  )
  expect_snapshot({
    refusal(backtest_paths(folds, by_name(paste0("Fold", 1:10))))
    refusal(backtest_paths(folds, by_name(as.character(1:10))))
    refusal(backtest_paths(folds, with_ids(rev(labels(folds)))))
  })
})

test_that("columns of any type are joined, whatever the order of the models", {
  set.seed(1)
  folds <- combinatorial_purged_cv(12, 4, purge = 1)
  frames <- lapply(folds, function(fold) {
    frame <- tibble::as_tibble(expand.grid(.row = as.double(fold$test), .config = c("b", "a")))
    frame$class <- factor(paste(frame$.config, frame$.row))
    frame$both <- cbind(frame$.row, 0)
    frame$nested <- as.list(frame$.row)
    frame[sample(nrow(frame)), ]
  })
  paths <- backtest_paths(folds, frames)
  expect_identical(as.character(paths$class), paste(paths$.config, paths$.row))
  expect_equal(paths$both[, 1], paths$.row)
  expect_equal(unlist(paths$nested), paths$.row)
  frames[[4]] <- frames[[4]][frames[[4]]$.config == "b", ]
  expect_input_error(backtest_paths(folds, frames), "of a lack predictions from 1 fold: Fold4")
})

test_that("the models of a resumed tune_bayes() are told apart", {
  skip_on_cran()
  skip_without("tune", "rpart", "GPfit")
  local_partial_matching()
  resume <- function(initial) {
    suppressMessages(tune::tune_bayes(
      tree_workflow(),
      study_folds(n_splits = 2),
      initial = initial,
      iter = 2,
      metrics = rmse_only(),
      control = tune::control_bayes(save_pred = TRUE)
    ))
  }
  results <- resume(resume(3))
  paths <- backtest_paths(results)
  expect_identical(as.vector(table(paths$.config)), rep(160L, 7))
  last <- vctrs::vec_rbind(!!!results$.predictions[results$.iter == 4])
  expect_identical(paths$.pred[tolower(paths$.config) == "iter4"], last$.pred[order(last$.row)])
})

test_that("other folds of a frame are told their times, and ours remember their series", {
  skip_on_cran()
  stocks <- stock_panel()
  sorted <- stocks[order(stocks$date), ]
  years <- rsample::sliding_period(sorted, date, "year")
  earned <- lapply(years$splits, function(split) rsample::assessment(split)$next_return)
  expect_input_error(backtest_paths(years, earned), "needs `prediction_times`")
  paths <- backtest_paths(years, earned, prediction_times = date, series = asset)
  expect_identical(paths$.series, sorted$asset[paths$.row])
  tested <- sorted[sorted$date >= "1992-01-01", ]
  expect_equal(
    path_returns(paths, .pred)$return,
    as.double(tapply(tested$next_return, tested$date, mean))
  )

  folds <- purged_kfold(stocks, 2, prediction_times = date, horizon = 10, series = asset)
  paths <- backtest_paths(folds, fold_numbers(folds))
  expect_identical(paths$.series, stocks$asset[paths$.row])
  expect_identical(paths$.label_end[1:400], stocks$label_end[paths$.row[1:400]])
  expect_equal(path_returns(paths, .pred * 0, weights = 0.25)$turnover[1:2], c(1, 0))
})

test_that("what the folds knew of their bars is not asked again", {
  periods <- function(folds) {
    nrow(path_returns(backtest_paths(folds, fold_numbers(folds)), 0 * .pred))
  }
  hours <- new_york("2024-01-01") + 3600 * 1:20
  walk <- walk_forward(20, 5, 2, 5, prediction_times = hours, horizon = 1, series = FALSE)
  expect_identical(periods(walk), 6L)
  expect_identical(periods(walk_forward(20, 5, 2, 5)), 6L)
  ticks <- hours[[1]] + (1:20)^2
  folds <- purged_kfold(20, 2, prediction_times = ticks, horizon = 1, series = FALSE)
  expect_identical(periods(folds), 20L)
})

test_that("paths saved by 0.1.0 open and are scored as they were", {
  saved <- readRDS(test_path("fixtures", "paths-0.1.0.rds"))
  expect_output(print(saved$paths), "3 backtest paths for each of 2 configurations")
  metrics <- path_metrics(saved$paths, .pred, periods_per_year = 260)
  expect_equal(metrics[names(saved$metrics)], saved$metrics)
})

test_that("paths and returns saved by 0.2.0 open and are scored", {
  skip_on_cran()
  saved <- readRDS(test_path("fixtures", "paths-0.2.0.rds"))
  expect_output(print(saved$returns), "turnover")
  expect_equal(path_metrics(saved$returns, periods_per_year = 365), saved$metrics)
  kept <- setdiff(names(saved$summary), c("hurdle", "deflated"))
  expect_equal(backtest_summary(saved$returns, periods_per_year = 365)[kept], saved$summary[kept])
  index <- data.frame(time = days(0:24), price = 100 + sin(0:24))
  expect_identical(nrow(suppressWarnings(compare_models(saved$returns, benchmark = index))), 2L)
  paths <- saved$paths
  returns <- path_returns(paths, earned, weights = .pred, cost = 0.001)
  expect_equal(returns$gross_return, saved$gross$return)
  expect_input_error(path_returns(paths[paths$time != days(9), ], earned), "filtered out")
})

test_that("a workflow set gives each workflow's paths", {
  skip_on_cran()
  skip_without("tune", "rpart", "workflowsets")
  unfitted <- workflowsets::as_workflow_set(line = linear_workflow(), tree = tree_workflow())
  fitted <- workflowsets::workflow_map(
    unfitted,
    resamples = study_folds(n_splits = 2),
    grid = 2,
    metrics = rmse_only(),
    control = tune::control_grid(save_pred = TRUE)
  )
  paths <- backtest_paths(fitted)
  each <- lapply(fitted$result, backtest_paths)
  expect_identical(paths$.pred, c(each[[1]]$.pred, each[[2]]$.pred))
  expect_identical(unique(paths$.config), c("line", paste("tree /", unique(each[[2]]$.config))))
  prices <- data.frame(time = days(1:170), price = 1:170)
  expect_identical(
    nrow(path_metrics(paths, prices = prices, weights = .pred / 9, hold = "label")),
    3L
  )
  expect_input_error(path_returns(paths, y), "holds the labels")
  expect_input_error(backtest_paths(unfitted), "workflow_map")
})

test_that("long columns of every type land on their rows", {
  skip_on_cran()
  n <- 3e5
  folds <- combinatorial_purged_cv(n, 3, purge = 0)
  predict <- function(fold) {
    rows <- rev(fold$test)
    data.frame(.row = rows, half = rows / 2, twice = rows * 2L, is_odd = rows %% 2 == 1)
  }
  paths <- backtest_paths(folds, lapply(folds, predict))
  rows <- rep(seq_len(n), 2)
  expect_identical(paths$.row, rows)
  expect_identical(paths$half, rows / 2)
  expect_identical(paths$twice, rows * 2L)
  expect_identical(paths$is_odd, rows %% 2 == 1)
})
