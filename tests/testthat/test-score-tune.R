skip_on_cran()
skip_without("tune", "parsnip", "workflows", "yardstick")

signal <- signal_data()
signal_folds <- purged_kfold(signal, 3, prediction_times = day, horizon = 1)
linear <- fit_saved(parsnip::linear_reg(), y ~ x, signal_folds)
logistic <- fit_saved(parsnip::logistic_reg(), event ~ x, signal_folds)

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

test_that("estimates are yardstick's of the pooled predictions, by formula or jackknife", {
  expect_metrics <- function(results, names, ...) {
    predictions <- tune::collect_predictions(results)
    for (name in names) {
      metric <- getExportedValue("yardstick", name)
      found <- compare_models(results, metric = metric, block = 30)
      expect_equal(found$estimate, metric(predictions, ...)$.estimate, label = name)
      expect_true(found$lower < found$estimate && found$estimate < found$upper)
    }
  }
  expect_metrics(linear, c("rmse", "mae", "mape", "rsq"), y, .pred)
  expect_metrics(logistic, c("accuracy", "sens"), event, .pred_class)
  expect_metrics(logistic, c("roc_auc", "brier_class", "mn_log_loss", "pr_auc"), event, .pred_no)
  skip_without("rpart")
  tree <- fit_saved(parsnip::decision_tree("classification"), level ~ x, signal_folds)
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
  scores <- with(tune::collect_predictions(rounded), split(.pred_no, event))
  wins <- (sign(outer(scores$no, scores$yes, `-`)) + 1) / 2
  found <- compare_models(rounded, metric = "roc_auc", block = 1)
  expect_equal(found$estimate, mean(wins))
  error <- sqrt(var(rowMeans(wins)) / nrow(wins) + var(colMeans(wins)) / ncol(wins))
  expect_equal((found$upper - found$estimate) / error, qt(0.975, 239), tolerance = 0.03)
})

test_that("what pooling takes from a model with no signal is not turned into skill", {
  # Each fold predicts the mean of the others, so the pooled correlation is negative.
  base_rate <- fit_saved(
    parsnip::null_model("regression"),
    y ~ x,
    signal_folds,
    metrics = rmse_only()
  )
  pooled <- with(tune::collect_predictions(base_rate), cor(y, .pred))
  expect_lt(pooled, 0)
  expect_equal(compared(base_rate, metric = "rsq")$estimate, -pooled^2)
  expect_identical(compared(linear, metric = "rsq", benchmark = 0)$p_benchmark, 1 / 1001)

  coin <- edited(logistic, function(frame, i) transform(frame, .pred_no = plogis(signal$z[.row])))
  upside_down <- 1 - plogis(-signal$x)
  found <- compared(coin, metric = "roc_auc", benchmark = upside_down)
  expect_equal(found$p_benchmark, compared(coin, metric = "roc_auc", benchmark = 0.5)$p_benchmark)
  expect_match(comparison_notes(found), "had to beat 0.5", all = FALSE)
})

test_that("tune's event level and frequency weights are followed", {
  metrics <- yardstick::metric_set(yardstick::sens, yardstick::pr_auc)
  model <- parsnip::logistic_reg()
  second <- fit_saved(model, event ~ x, signal_folds, metrics = metrics, event_level = "second")
  expected <- metrics(
    tune::collect_predictions(second),
    event,
    .pred_yes,
    estimate = .pred_class,
    event_level = "second"
  )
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
    auc(vctrs::vec_rbind(!!!weighted$.predictions))
  )
  both <- compared(list(a = logistic, b = weighted), metric = "roc_auc")
  expect_identical(both$estimate[[1]], both$estimate[[2]])
  expect_equal(
    both,
    compared(list(b = weighted, a = logistic), metric = "roc_auc"),
    ignore_attr = TRUE
  )
  other <- edited(weighted, function(frame, i) {
    frame$.case_weights <- rev(frame$.case_weights)
    frame
  })
  expect_input_error(compare_models(list(a = other, b = weighted)), "different case weights")
})

test_that("metrics have tune's names, and a fairness metric finds its column", {
  data <- transform(signal, sex = factor(z > 0))
  folds <- purged_kfold(data, 3, prediction_times = day, horizon = 1)
  f2 <- yardstick::metric_tweak("f_two", yardstick::f_meas, beta = 2)
  metrics <- yardstick::metric_set(f2, yardstick::demographic_parity(sex))
  fits <- fit_saved(parsnip::logistic_reg(), event ~ x + sex, folds, metrics = metrics)
  expected <- metrics(tune::collect_predictions(fits), event, estimate = .pred_class)
  for (i in 1:2) {
    found <- compare_models(fits, metric = expected$.metric[[i]], block = 30)
    expect_equal(found$estimate, expected$.estimate[[i]])
    expect_match(grounds_of(found)$metric, paste0("^", expected$.metric[[i]]))
  }
  expect_input_error(compare_models(list(a = fits, b = logistic)), "different metrics")
})

test_that("a recipe that reorders rows is refused, and one that transforms the outcome is not", {
  skip_without("recipes")
  data <- transform(signal, y = exp(y))
  folds <- purged_kfold(data, 3, prediction_times = day, horizon = 1)
  plain <- recipes::recipe(y ~ x + z, data)
  logged <- recipes::step_log(plain, y)
  for (recipe in list(recipes::step_arrange(plain, z), recipes::step_arrange(logged, z))) {
    fits <- fit_saved(parsnip::linear_reg(), recipe, folds)
    expect_input_error(compare_models(fits), "sorts or samples rows")
    expect_input_error(backtest_paths(fits), "sorts or samples rows")
  }
  fits <- fit_saved(parsnip::linear_reg(), logged, folds)
  expect_equal(backtest_paths(fits)$y, signal$y)
  expect_input_error(
    compare_models(list(logged = fits, plain = fit_saved(parsnip::linear_reg(), plain, folds))),
    "different outcomes"
  )
  sorted <- recipes::step_arrange(recipes::recipe(event ~ x, data), x)
  expect_input_error(compare_models(fit_saved(parsnip::logistic_reg(), sorted, folds)), "sorts")
})

test_that("a list of tune results is compared on the rows that all of them test", {
  fit <- function(data, train, test) {
    folds <- walk_forward(data, train, test, prediction_times = day, horizon = 1)
    fit_saved(parsnip::linear_reg(), y ~ x, folds)
  }
  fits <- list(long = fit(signal, 120, 40), short = fit(signal, 40, 50))
  rmse <- function(results) {
    with(subset(tune::collect_predictions(results), .row > 120), sqrt(mean((y - .pred)^2)))
  }
  found <- compared(fits)
  expect_equal(found$estimate, unname(sapply(fits, rmse)))
  expect_match(comparison_notes(found), "80 forecasts.*long lacks 80", all = FALSE)

  # The same windows, of a frame that starts later and is in another order.
  fits$short <- fit(signal[sample(51:240), ], 40, 50)
  expect_equal(figures_of(compared(fits)), figures_of(found))
  expect_equal(figures_of(compared(rev(fits))), figures_of(found))
  by_sign <- compare_models(fits, by = x > 0)
  expect_identical(by_sign$`x > 0`, rep(c(FALSE, TRUE), each = 2))
  expect_identical(nrow(compare_models(fits, by = ifelse(.row > 120, x > 0, NA))), 4L)
  expect_input_error(compare_models(fits, by = ifelse(.row > 121, x > 0, NA)), "1 row: 121")
  expect_input_error(compare_models(unname(fits)), "must name each")
  fits$short <- fit(transform(signal[-1, ], day = as.integer(day)), 40, 50)
  expect_input_error(compare_models(fits), "same way")
})

test_that("tune results, their paths and a table give the same comparison", {
  folds <- combinatorial_purged_cv(signal, 4, prediction_times = day, horizon = 3)
  fits <- fit_saved(parsnip::linear_reg(), y ~ x, folds)
  paths <- as_predictions(backtest_paths(fits), y, .pred, prediction_times = time, horizon = 3)
  for (metric in c("mae", "rsq")) {
    expected <- figures_of(compared(fits, metric = metric, benchmark = 0))
    expect_equal(figures_of(compared(paths, metric = metric, benchmark = 0)), expected)
  }
  losses <- with(tune::collect_predictions(fits), tapply(abs(y - .pred), .row, mean))
  expect_equal(
    figures_of(compared(c(losses), better = "lower", horizon = 3)),
    figures_of(compared(fits, metric = "mae"))
  )
})

test_that("rows count once and in time order, however they are sorted or tested", {
  by_row <- function(frame, i) transform(frame, .pred = y - sin(100 * y))
  run <- function(folds, ...) {
    figures_of(compared(edited(fit_saved(parsnip::linear_reg(), y ~ x, folds), by_row), ...))
  }
  shuffled <- signal[sample(240), ]
  combinatorial <- combinatorial_purged_cv(shuffled, 4, prediction_times = day, horizon = 1)
  expected <- run(signal_folds)
  expect_equal(run(combinatorial), expected)
  expect_equal(expected$estimate, sqrt(mean(sin(100 * signal$y)^2)))
  uneven <- walk_forward(signal, 60, 90, 45, prediction_times = day, horizon = 1)
  expect_equal(run(uneven, metric = "mae")$estimate, mean(abs(sin(100 * signal$y[61:240]))))
})

test_that("blocks follow the labels, the bars of a panel and the groups", {
  fit <- function(folds) compare_models(fit_saved(parsnip::linear_reg(), y ~ x, folds))
  grounds <- attr(fit(purged_kfold(signal, 3, prediction_times = day, horizon = 5)), "grounds")
  expect_identical(grounds$blocks, 12)
  expect_untested(fit(purged_kfold(signal, 3, prediction_times = day, horizon = 40)), "lengths")
  expect_untested(compare_models(linear, horizon = 40), "lengths")
  copies <- purged_kfold(signal[rep(1:240, 3), ], 3, prediction_times = day, horizon = "1 day")
  expect_equal(figures_of(fit(copies)), figures_of(compare_models(linear)))

  # Each of 20 patients has an error of their own, at visits all through the history.
  visits <- transform(signal, patient = sample(20, 240, replace = TRUE))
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
  rivals <- with_rival(linear, function(frame, i) transform(frame, .pred = signal$z[.row]))
  expect_identical(
    compared(linear, benchmark = signal$z)$p_benchmark,
    compared(rivals, benchmark = "rival")$p_benchmark[[1]]
  )
  benchmark_of <- function(...) attr(compare_models(logistic, ...), "grounds")$benchmark_estimate
  expect_equal(benchmark_of(metric = "roc_auc", benchmark = 0.3), 0.5)
  expect_equal(benchmark_of(metric = "accuracy", benchmark = "no"), mean(signal$event == "no"))
  expect_equal(benchmark_of(metric = "accuracy", benchmark = signal$event), 1)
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
  found <- compared(holed)
  expect_match(comparison_notes(found), "3 forecasts.*rival lacks 3", all = FALSE)
  expect_identical(found$estimate[[1]], found$estimate[[2]])

  wild <- with_rival(linear, function(frame, i) transform(frame, .pred = Inf))
  expect_warning(found <- compared(wild), "undefined rmse: rival")
  expect_equal(found, compared(linear))
  expect_input_error(compare_models(wild, benchmark = "rival"), "benchmark")
  logged <- with_rival(linear, function(frame, i) transform(frame, y = exp(y)))
  expect_input_error(compare_models(logged), "same outcome")
})

test_that("what cannot be scored is refused", {
  expect_input_error(
    compare_models(tune::fit_resamples(parsnip::linear_reg(), y ~ x, signal_folds)),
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
    signal_folds,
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
  expected <- metrics(lung, surv_obj, .pred, estimate = .pred_time)
  expected <- expected[expected$.eval_time %in% c(300, NA), ]
  for (name in unique(expected$.metric)) {
    found <- compare_models(results, metric = name, block = 40)
    expect_equal(found$estimate, expected$.estimate[expected$.metric == name])
  }
})

test_that("a metric of ordered classes is tune's", {
  skip_without("rpart")
  skip_if_not_installed("yardstick", "1.4.0")
  skip_if_not_installed("tune", "2.1.0")
  signal$level <- as.ordered(signal$level)
  tree <- fit_saved(
    parsnip::decision_tree("classification"),
    level ~ x,
    purged_kfold(signal, 3, prediction_times = day, horizon = 1),
    metrics = yardstick::metric_set(yardstick::ranked_prob_score)
  )
  expect_equal(compare_models(tree, block = 30)$estimate, tune::collect_metrics(tree)$mean)
})
