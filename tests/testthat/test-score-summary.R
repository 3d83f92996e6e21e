test_that("each path has the figures of its own best model", {
  set.seed(1)
  paths <- noise_paths(120, 5)
  returns <- path_returns(paths, .pred)
  summary <- backtest_summary(returns[sample(nrow(returns)), ])
  expect_identical(summary$path, 1:3)
  expect_gt(length(unique(summary$model)), 1)
  for (path in 1:3) {
    trials <- matrix(paths$.pred[paths$path == path], 120)
    ratios <- plain_sharpe(trials)
    best <- trials[, which.max(ratios)]
    row <- summary[path, ]
    expect_identical(row$model, paste0("m", which.max(ratios)))
    expect_equal(row$sharpe, max(ratios))
    expect_equal(probabilistic_sharpe_ratio(best, row$lower), 0.975)
    expect_equal(probabilistic_sharpe_ratio(best, row$upper), 0.025)
    expect_equal(row$hurdle, sd(ratios) * sqrt(min_backtest_length(5)))
    expect_equal(row$deflated, deflated_sharpe_ratio(best, trials = trials))
    expect_equal(row$pbo, probability_of_backtest_overfitting(trials)$pbo)
  }
  annual <- backtest_summary(returns, periods_per_year = 144)
  expect_equal(annual[3:6], tibble::as_tibble(summary[3:6] * 12))
  expect_identical(annual[c("deflated", "pbo")], summary[c("deflated", "pbo")])
  expect_identical(c(summary$per[[1]], annual$per[[1]]), c("period", "year"))
})

test_that("one model, idle models and short records have defined figures", {
  set.seed(1)
  values <- rnorm(60, 0.002, 0.01)
  alone <- backtest_summary(path_returns(one_path(values), .pred))
  expect_equal(
    c(alone$hurdle, alone$deflated, alone$pbo),
    c(0, probabilistic_sharpe_ratio(values), NA)
  )
  paths <- noise_paths(12, 3)
  idle <- backtest_summary(path_returns(paths, .pred * (.config == "m2")))
  expect_identical(idle$model, rep("m2", 3))
  second <- paths$.pred[paths$.config == "m2" & paths$path == 1]
  expect_equal(idle$deflated[[1]], deflated_sharpe_ratio(second, n_trials = 3))
  flat <- backtest_summary(path_returns(paths, 0 * .pred))
  expect_true(all(is.na(flat[c("model", "sharpe", "lower", "deflated")])))
  expect_identical(backtest_summary(path_returns(paths, .pred, period = 4))$pbo, rep(NA_real_, 3))
})

test_that("returns that cannot be laid side by side are refused", {
  paths <- noise_paths(12, 2)
  returns <- path_returns(paths, .pred)
  expect_snapshot({
    refusal(backtest_summary(paths))
    refusal(backtest_summary(returns[-40, ]))
    refusal(backtest_summary(returns[-(1:12), ]))
    refusal(backtest_summary(path_returns(paths, replace(.pred, 3, NA))))
    refusal(backtest_summary(path_returns(paths, .pred, period = 12)))
  })
})

test_that("a heavy loser counts as a trial, and does not widen the luck of the others", {
  set.seed(1)
  trials <- noise(1000, 10)
  with_loser <- cbind(trials, rnorm(1000, -0.004, 0.01))
  spread <- function(trials) {
    backtest_summary(trials)$hurdle / sqrt(min_backtest_length(ncol(trials)))
  }
  expect_equal(spread(with_loser), sd(plain_sharpe(trials)))
  expect_equal(spread(with_loser), spread(trials))
  best <- trials[, which.max(plain_sharpe(trials))]
  expect_equal(
    backtest_summary(with_loser)$deflated,
    deflated_sharpe_ratio(best, trials = with_loser)
  )
})
