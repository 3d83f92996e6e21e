test_that("the starting wealth counts as a peak", {
  returns <- c(-0.10, 0.05, 0.10, -0.05)
  metrics <- path_metrics(one_path(returns), .pred)
  expect_equal(metrics$max_drawdown, 0.10)
  expect_equal(metrics$total_return, -0.012475)
  expect_equal(metrics$sharpe, mean(returns) / sd(returns))
  expect_identical(
    c(metrics$annual_sharpe, metrics$annual_return, metrics$calmar),
    rep(NA_real_, 3)
  )
})

test_that("compounded and added figures match their formulas", {
  set.seed(1)
  r <- rnorm(300, 0.001, 0.01)
  figures <- function(...) {
    unlist(path_metrics(one_path(r), .pred, periods_per_year = 252, ...)[5:9], use.names = FALSE)
  }
  sharpe <- mean(r) / sd(r) * sqrt(252)
  wealth <- cumprod(c(1, 1 + r))
  drawdown <- max(1 - wealth / cummax(wealth))
  annual <- wealth[[301]]^(252 / 300) - 1
  expect_equal(figures(), c(wealth[[301]] - 1, drawdown, sharpe, annual, annual / drawdown))
  drawdown <- max(cummax(cumsum(c(0, r))) - cumsum(c(0, r)))
  expect_equal(
    figures(compound = FALSE),
    c(sum(r), drawdown, sharpe, 252 * mean(r), 252 * mean(r) / drawdown)
  )
})

test_that("odd series have defined figures", {
  metrics <- function(returns) path_metrics(one_path(returns), .pred, periods_per_year = 12)
  expect_identical(
    unlist(metrics(rep(0.1, 7))[c("sharpe", "calmar")], use.names = FALSE),
    c(NA_real_, NA)
  )
  expect_identical(metrics(0.1)$sharpe, NA_real_)
  expect_equal(
    unlist(metrics(c(0.5, -1.5, -3))[c("total_return", "max_drawdown")], use.names = FALSE),
    c(-1, 1)
  )
  expect_true(all(is.na(metrics(c(0.1, NA, 0.2))[-(1:2)])))
})

test_that("on a panel, time runs once", {
  folds <- purged_kfold(8, 2, purge = 0, prediction_times = rep(days(1:4), 2))
  market <- c(0.1, 0.2, 0.3, 0.4, 0.3, 0, -0.1, 0.2)
  paths <- backtest_paths(folds, list(rep(1, 4), rep(1, 4)))
  metrics <- path_metrics(paths, .pred * market[.row])
  expect_identical(metrics$n_bars, 4L)
  expect_equal(metrics$total_return, 1.2 * 1.1 * 1.1 * 1.3 - 1)
  expect_equal(path_metrics(paths[c(8, 1, 6, 3, 4, 5, 2, 7), ], .pred * market[.row]), metrics)
  skip_without("generics")
  expect_equal(
    generics::tidy(paths, market[.row], compound = FALSE),
    tibble::tibble(
      path = 1L,
      time = days(1:4),
      return = c(0.2, 0.1, 0.1, 0.3),
      cumulative_return = c(0.2, 0.3, 0.4, 0.7)
    )
  )
  expect_equal(generics::tidy(one_path(c(0.1, NA, 0.1)), .pred)$cumulative_return, c(0.1, NA, NA))
})

test_that("the fan has a curve for each path", {
  skip_on_cran()
  skip_without("ggplot2")
  folds <- combinatorial_purged_cv(12, 4)
  paths <- backtest_paths(folds, rep(list(rep(0.1, 6)), 6))
  curves <- ggplot2::layer_data(ggplot2::autoplot(paths, .pred), 2)
  expect_equal(unname(split(curves$y, curves$group)), rep(list(1.1^(1:12) - 1), 3))
})

test_that("bad arguments are refused", {
  skip_on_cran()
  paths <- one_path(1:3 / 10)
  expect_snapshot({
    refusal(path_metrics(paths))
    refusal(path_metrics(path_returns(paths, .pred), cost = 0.1))
    refusal(path_metrics(1:3, .pred))
    refusal(path_metrics(paths, id))
    refusal(path_metrics(paths, 1:2))
    refusal(path_metrics(paths, .pred, periods_per_year = 0))
  })
})

test_that("returns and their arguments give the same figures and picture", {
  skip_on_cran()
  skip_without("ggplot2")
  set.seed(1)
  paths <- noise_paths(40, 14)
  returns <- path_returns(paths, .pred, weights = time / 40, period = 4, cost = 0.01)
  with_arguments <- function(f) f(paths, .pred, weights = time / 40, period = 4, cost = 0.01)
  metrics <- path_metrics(returns)
  expect_identical(with_arguments(path_metrics), metrics)
  expect_equal(metrics$mean_turnover, colMeans(matrix(returns$turnover, 10)))
  picture <- ggplot2::autoplot(returns)
  expect_identical(with_arguments(ggplot2::autoplot)$data, picture$data)
  ranked <- sort(tapply(metrics$sharpe, metrics$.config, mean), decreasing = TRUE)
  expect_identical(levels(picture$data$model), names(ranked)[1:12])
  expect_equal(
    path_metrics(paths, .pred, period = 4, compound = FALSE)$total_return,
    colSums(matrix(paths$.pred, 40))
  )
})

test_that("a long curve is drawn through its ends and extremes", {
  skip_on_cran()
  skip_without("ggplot2")
  set.seed(1)
  returns <- rnorm(20003, sd = 0.01)
  curve <- cumprod(1 + returns) - 1
  drawn <- ggplot2::autoplot(one_path(returns), .pred)$data
  expect_lt(nrow(drawn), 2100)
  expect_equal(drawn$cumulative_return, curve[drawn$time])
  expect_in(c(1, which.min(curve), which.max(curve), 20003), drawn$time)
})

test_that("rounding error is no variation, gain or drawdown", {
  deposit <- 1.0003^(1:300) / 1.0003^(0:299) - 1
  expect_identical(path_metrics(one_path(deposit), .pred)$sharpe, NA_real_)
  flat <- path_metrics(one_path(c(0.1, 0.3 - 0.1 - 0.2, -2e-16)), .pred, periods_per_year = 3)
  expect_identical(c(flat$max_drawdown, flat$calmar), c(0, NA))
  expect_identical(
    path_metrics(one_path(c(0.1, 0.2, -0.3)), .pred, compound = FALSE)$total_return,
    0
  )
})

test_that("years come from the dates, and a number that they contradict is refused", {
  set.seed(1)
  earned <- function(times, ...) {
    path_returns(timed_path(times, rnorm(length(times), sd = 0.01)), .pred, ...)
  }
  per_year <- function(...) with(path_metrics(...), (annual_sharpe / sharpe)^2)
  weekdays <- days(0:1499)[0:1499 %% 7 < 5]
  monthly <- earned(seq(days(0), by = "month", length.out = 24))
  expect_equal(per_year(monthly), 12, tolerance = 0.005)
  expect_equal(per_year(earned(weekdays)), 261, tolerance = 0.005)
  expect_equal(per_year(earned(weekdays), periods_per_year = 252), 252)
  expect_equal(per_year(earned(weekdays[-(1:250)], period = "1 year")), 1, tolerance = 0.005)
  annual <- function(...) {
    path_metrics(timed_path(weekdays[200:900], 0.001), .pred, ...)$annual_return
  }
  expect_equal(annual(period = "1 year"), annual(), tolerance = 0.005)
  expect_identical(backtest_summary(monthly)$per, "year")
  expect_input_error(path_metrics(monthly, periods_per_year = 252), "about 12 times")
  expect_input_error(backtest_summary(monthly, periods_per_year = 252), "about 12 times")
  expect_input_error(path_metrics(earned(days(0:499)), periods_per_year = 252), "about 365 times")
  session <- earned(new_york("2024-03-04 09:30") + 60 * 1:390)
  expect_identical(per_year(session), NA_real_)
  expect_equal(per_year(session, periods_per_year = 252 * 390), 252 * 390)
})

test_that("returns made elsewhere are measured as ours are", {
  set.seed(1)
  own <- cbind(a = rnorm(40, sd = 0.01), b = rnorm(40, sd = 0.01))
  expected <- path_metrics(timed_path(days(1:40), own[, "b"]), .pred)
  frame <- data.frame(own, day = days(1:40))[sample(40), ]
  expect_equal(path_metrics(frame)[2, -1], expected)
  expect_equal(path_metrics(transform(frame, day = format(day)))[2, -1], expected)
  expect_equal(path_metrics(own)$sharpe[[2]], expected$sharpe)
  expect_identical(path_metrics(unname(own))$model, c("model1", "model2"))
  expect_identical(path_metrics(own[, 2:1])$model, c("b", "a"))
  expect_input_error(path_metrics(rbind(frame, frame[3, ])), "repeats an earlier time in 1 row: 41")
  expect_input_error(path_metrics(rbind(NA, own)), "1 row: 1")
  expect_warning(path_metrics(100 * cumprod(1 + own[, 1])), "looks like prices")
  skip_without("xts")
  expect_equal(path_metrics(xts::xts(own, days(1:40)))[2, -1], expected)
})

test_that("percentages warn where they are compounded", {
  paths <- one_path(c(1.2, -1.5, 0.3, -2, 2.5, -1.1))
  expect_warning(path_metrics(paths, .pred), "all the capital", class = "purgefold_warning")
  expect_no_warning(path_metrics(paths, .pred, compound = FALSE))
})
