skip_without("tune", "parsnip", "workflows", "yardstick")

contest <- contest_data()
contest_folds <- purged_kfold(contest, 3, prediction_times = day, horizon = 1)
linear <- fit_saved(parsnip::linear_reg(), y ~ x, contest_folds)
logistic <- fit_saved(parsnip::logistic_reg(), event ~ x, contest_folds)

# Tune results with `edit(predictions, fold number)` in place of each fold's predictions.
edited <- function(results, edit) {
  kept <- attributes(results)
  results <- unclass(results)
  results$.predictions <- Map(edit, results$.predictions, seq_along(results$id))
  `attributes<-`(results, kept)
}

with_rival <- function(results, edit) {
  edited(results, function(frame, i) {
    rival <- edit(frame, i)
    rival$.config <- rep("rival", nrow(rival))
    vctrs::vec_rbind(frame, rival)
  })
}

test_that("estimates are yardstick's, by formula or jackknife", {
  expect_metrics <- function(results, names, ...) {
    predictions <- dplyr::group_by(tune::collect_predictions(results), id)
    for (name in names) {
      metric <- getExportedValue("yardstick", name)
      found <- compare_models(results, metric = metric, block = 30)
      by_fold <- metric(predictions, ...)$.estimate
      expected <- if (name == "rmse") sqrt(mean(by_fold^2)) else mean(by_fold)
      expect_equal(found$estimate, expected, label = name)
      expect_true(found$lower < found$estimate && found$estimate < found$upper)
    }
  }
  expect_metrics(linear, c("rmse", "mae", "mape", "rsq"), y, .pred)
  expect_metrics(logistic, c("accuracy", "sens"), event, .pred_class)
  expect_metrics(logistic, c("roc_auc", "brier_class", "mn_log_loss", "pr_auc"), event, .pred_no)
  skip_without("rpart")
  tree <- fit_saved(parsnip::decision_tree("classification"), level ~ x, contest_folds)
  expect_metrics(tree, c("roc_auc", "brier_class", "mn_log_loss"), level, .pred_low:.pred_high)
  expect_equal(compared(linear), compared(linear, metric = "rmse"))
  expect_equal(compared(linear), compared(linear, metric = rmse_only()))
})

test_that("the jackknife agrees with the formulas", {
  rivals <- with_rival(linear, function(frame, i) transform(frame, .pred = 0.7 * .pred))
  expect_equal(
    figures_of(compared(
      rivals,
      metric = yardstick::metric_tweak("own", yardstick::mae),
      block = 20
    )),
    figures_of(compared(rivals, metric = "mae", block = 20))
  )
  own_auc <- yardstick::metric_tweak("own", yardstick::roc_auc, event_level = "second")
  expect_equal(
    figures_of(compared(logistic, metric = own_auc, block = 12)),
    figures_of(compared(logistic, metric = "roc_auc", block = 12)),
    tolerance = 0.01
  )
})

test_that("the AUC's error is DeLong's on independent rows, with ties", {
  rounded <- edited(logistic, function(frame, i) transform(frame, .pred_no = round(.pred_no, 1)))
  by_fold <- sapply(rounded$.predictions, function(frame) {
    scores <- split(frame$.pred_no, frame$event)
    wins <- (sign(outer(scores$no, scores$yes, `-`)) + 1) / 2
    c(mean(wins), var(rowMeans(wins)) / nrow(wins) + var(colMeans(wins)) / ncol(wins))
  })
  found <- compare_models(rounded, metric = "roc_auc", block = 1)
  expect_equal(found$estimate, mean(by_fold[1, ]))
  error <- sqrt(sum(by_fold[2, ])) / 3
  expect_equal((found$upper - found$estimate) / error, qt(0.975, 239), tolerance = 0.03)
})

test_that("ranks are not compared across folds, unless those are too small to score", {
  constant <- edited(logistic, function(frame, i) {
    transform(frame, .pred_no = -mean(event == "no") + 1, .pred_yes = mean(event == "no"))
  })
  own_auc <- yardstick::metric_tweak("own", yardstick::roc_auc)
  for (metric in list(yardstick::roc_auc, own_auc)) {
    expect_equal(compare_models(constant, metric = metric, block = 30)$estimate, 0.5)
    one_class <- edited(logistic, function(frame, i) {
      if (i == 1) {
        frame$event[] <- "no"
      }
      frame
    })
    expect_equal(
      compare_models(one_class, metric = metric, block = 30)$estimate,
      mean(tune::collect_metrics(logistic, summarize = FALSE)$.estimate[c(5, 8)])
    )
  }
  windows <- walk_forward(contest, 200, 8, prediction_times = day, horizon = 1)
  small <- fit_saved(
    parsnip::logistic_reg(),
    event ~ x,
    windows,
    metrics = yardstick::metric_set(yardstick::brier_class)
  )
  expect_equal(
    compare_models(small, metric = "roc_auc")$estimate,
    yardstick::roc_auc(tune::collect_predictions(small), event, .pred_no)$.estimate
  )
})

test_that("tune's event level and frequency weights are followed", {
  metrics <- yardstick::metric_set(yardstick::sens, yardstick::pr_auc)
  model <- parsnip::logistic_reg()
  second <- fit_saved(model, event ~ x, contest_folds, metrics = metrics, event_level = "second")
  expected <- tune::collect_metrics(second)
  expected$.estimate <- expected$mean[match(c("sens", "pr_auc"), expected$.metric)]
  expect_equal(compare_models(second, block = 30)$estimate, expected$.estimate[[1]])
  expect_equal(
    compare_models(second, metric = "pr_auc", block = 30)$estimate,
    expected$.estimate[[2]]
  )

  weighted <- edited(logistic, function(frame, i) {
    frame$.case_weights <- hardhat::frequency_weights(frame$.row %% 4 + 1)
    frame
  })
  auc <- function(frame) {
    yardstick::roc_auc(frame, event, .pred_no, case_weights = .case_weights)$.estimate
  }
  expect_equal(
    compare_models(weighted, metric = "roc_auc")$estimate,
    mean(sapply(weighted$.predictions, auc))
  )
})

test_that("rows count once and in time order, however they are sorted or tested", {
  by_row <- function(frame, i) transform(frame, .pred = y - sin(100 * y))
  run <- function(folds, ...) {
    figures_of(compared(edited(fit_saved(parsnip::linear_reg(), y ~ x, folds), by_row), ...))
  }
  shuffled <- contest[sample(240), ]
  combinatorial <- combinatorial_purged_cv(shuffled, 4, prediction_times = day, horizon = 1)
  expected <- run(contest_folds)
  expect_equal(run(combinatorial), expected)
  expect_equal(expected$estimate, sqrt(mean(sin(100 * contest$y)^2)))
  uneven <- walk_forward(contest, 60, 90, 45, prediction_times = day, horizon = 1)
  expect_equal(run(uneven, metric = "mae")$estimate, mean(abs(sin(100 * contest$y[61:240]))))
})

test_that("blocks follow the labels, the bars of a panel and the groups", {
  fit <- function(folds) compare_models(fit_saved(parsnip::linear_reg(), y ~ x, folds))
  grounds <- attr(fit(purged_kfold(contest, 3, prediction_times = day, horizon = 5)), "grounds")
  expect_identical(grounds$blocks, 12)
  expect_warning(fit(purged_kfold(contest, 3, prediction_times = day, horizon = 40)), "too small")
  copies <- purged_kfold(contest[rep(1:240, 3), ], 3, prediction_times = day, horizon = "1 day")
  expect_equal(figures_of(fit(copies)), figures_of(compare_models(linear)))

  # Each of 20 patients has an error of their own, at visits all through the history.
  visits <- transform(contest, patient = sample(20, 240, replace = TRUE))
  visits$y <- rnorm(20)[visits$patient]
  width <- function(result) result$upper - result$lower
  grouped <- fit(purged_group_kfold(visits, patient, 3, prediction_times = day, horizon = 0))
  expect_identical(attr(grouped, "grounds")$unit, c("bar", "group"))
  foreign <- fit(rsample::group_vfold_cv(visits, patient, 3))
  expect_identical(attr(foreign, "grounds")$unit, c("row", "group"))
  expect_gt(
    width(grouped),
    2 * width(fit(purged_kfold(visits, 3, prediction_times = day, horizon = 1)))
  )
})

test_that("a benchmark can be a prediction for each row of the data", {
  rivals <- with_rival(linear, function(frame, i) transform(frame, .pred = contest$z[.row]))
  expect_identical(
    compared(linear, benchmark = contest$z)$p_benchmark,
    compared(rivals, benchmark = "rival")$p_benchmark[[1]]
  )
  benchmark_of <- function(...) attr(compare_models(logistic, ...), "grounds")$benchmark_estimate
  expect_equal(benchmark_of(metric = "roc_auc", benchmark = 0.3), 0.5)
  expect_equal(benchmark_of(metric = "accuracy", benchmark = "no"), mean(contest$event == "no"))
  expect_equal(benchmark_of(metric = "accuracy", benchmark = contest$event), 1)
  expect_input_error(compare_models(linear, benchmark = 1:5), "240 rows")
  expect_input_error(compare_models(logistic, metric = "roc_auc", benchmark = 2), "out of range")
})

test_that("models are compared on the same rows, or left out aloud", {
  raced <- with_rival(linear, function(frame, i) frame[rep(i == 1, nrow(frame)), ])
  expect_warning(found <- compared(raced), "folds missing.*rival", class = "purgefold_warning")
  expect_equal(found, compared(linear))
  expect_warning(expect_input_error(compare_models(raced, benchmark = "rival")))

  holed <- with_rival(linear, function(frame, i) {
    transform(frame, .pred = ifelse(.row < 4, NA, .pred))
  })
  expect_warning(found <- compared(holed), "3 rows: 1, 2, 3", class = "purgefold_warning")
  expect_identical(found$estimate[[1]], found$estimate[[2]])

  flat <- with_rival(linear, function(frame, i) transform(frame, .pred = 0))
  expect_warning(found <- compared(flat, metric = "rsq", block = 30), "undefined rsq: rival")
  expect_identical(nrow(found), 1L)
  expect_input_error(
    compare_models(flat, metric = "rsq", block = 30, benchmark = "rival"),
    "benchmark"
  )
  logged <- with_rival(linear, function(frame, i) transform(frame, y = exp(y)))
  expect_input_error(compare_models(logged), "same outcome")
})

test_that("what cannot be scored is refused", {
  expect_input_error(
    compare_models(tune::fit_resamples(parsnip::linear_reg(), y ~ x, contest_folds)),
    "save_pred"
  )
  expect_input_error(compare_models(linear, metric = mean), "one yardstick metric")
  expect_input_error(compare_models(linear, metric = "roc_auc"), "cannot score")
  expect_input_error(compare_models(linear, metric = "msd"), "best at zero")
  expect_input_error(compare_models(linear, better = "higher"), "worse for rmse")
  expect_input_error(
    compare_models(edited(logistic, function(frame, i) frame[names(frame) != ".pred_no"])),
    "lack"
  )
  expect_input_error(compare_models(tune::collect_predictions(linear)), "must be tune results")
})

test_that("workflow sets name their models", {
  skip_without("workflowsets", "rpart")
  tree <- parsnip::decision_tree("regression", min_n = tune::tune())
  trees <- tune::tune_grid(
    workflows::workflow(y ~ z, tree),
    contest_folds,
    grid = data.frame(min_n = c(5, 60)),
    control = tune::control_grid(save_pred = TRUE, save_workflow = TRUE)
  )
  set <- workflowsets::as_workflow_set(tree = trees, linear = trees)
  set$result[[2]] <- linear
  found <- compare_models(set, benchmark = 0)
  expect_identical(found$model[[1]], "linear")
  expect_setequal(found$model[-1], paste("tree /", tune::collect_metrics(trees)$.config))
  expect_identical(found$in_best_set, c(TRUE, FALSE, FALSE))
  expect_identical(found$p_benchmark < 0.05, c(TRUE, FALSE, FALSE))
})

test_that("survival is scored at the first evaluation time", {
  skip_without("survival")
  metrics <- yardstick::metric_set(
    yardstick::brier_survival,
    yardstick::roc_auc_survival,
    yardstick::brier_survival_integrated,
    yardstick::concordance_survival
  )
  lung <- yardstick::lung_surv[rep_len(which(!is.na(yardstick::lung_surv$.pred_time)), 240), ]
  results <- edited(linear, function(frame, i) {
    vctrs::vec_cbind(lung[frame$.row, ], frame[c(".row", ".config")])
  })
  attributes(results)[c("metrics", "outcomes", "eval_time")] <- list(
    metrics,
    "surv_obj",
    c(300, 100)
  )
  lung$fold <- rep(1:3, each = 80)
  expected <- metrics(dplyr::group_by(lung, fold), surv_obj, .pred, estimate = .pred_time)
  expected <- expected[expected$.eval_time %in% c(300, NA), ]
  for (name in unique(expected$.metric)) {
    found <- compare_models(results, metric = name, block = 40)
    expect_equal(found$estimate, mean(expected$.estimate[expected$.metric == name]))
  }
})

test_that("a metric of ordered classes is tune's", {
  skip_without("rpart")
  skip_if_not_installed("yardstick", "1.4.0")
  skip_if_not_installed("tune", "2.1.0")
  contest$level <- as.ordered(contest$level)
  tree <- fit_saved(
    parsnip::decision_tree("classification"),
    level ~ x,
    purged_kfold(contest, 3, prediction_times = day, horizon = 1),
    metrics = yardstick::metric_set(yardstick::ranked_prob_score)
  )
  expect_equal(compare_models(tree, block = 30)$estimate, tune::collect_metrics(tree)$mean)
})
