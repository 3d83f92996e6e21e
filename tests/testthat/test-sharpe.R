# Annual figures, as the papers give them.
annual <- function(sharpe, per_year, n = NA, skewness = 0, kurtosis = 3) {
  list(sharpe = sharpe / sqrt(per_year), n = n, skewness = skewness, kurtosis = kurtosis)
}

expect_close <- function(actual, expected) testthat::expect_lt(max(abs(actual - expected)), 1e-8)

test_that("probabilistic Sharpe ratios match the published ones", {
  expect_close(sharpe_probability(annual(1.585, 12, 24, -2.448, 10.164), 0), 0.9132343069)
  expect_close(sharpe_probability(annual(1.585, 12, 24), 0), 0.9815912361)
  expect_close(sharpe_probability(annual(1.585, 12, 36, -2.448, 10.164), 0), 0.9534087812)
})

test_that("track records match the published ones", {
  years <- function(per_year, ...) {
    track_record(annual(2, per_year, ...), 1 / sqrt(per_year), 0.95) / per_year
  }
  expect_close(years(c(250, 52, 12)), c(2.731187802, 2.828833587, 3.239800696))
  expect_close(years(12, skewness = -0.72, kurtosis = 5.78), 4.991258224)
})

test_that("deflated Sharpe ratios and backtest lengths match the published ones", {
  expect_close(
    vapply(c(2, 10, 100, 1000), expected_maximum, 1),
    c(0.5197553443, 1.574598301, 2.530602893, 3.255121514)
  )
  deflated <- function(trials, ...) {
    sharpe_probability(annual(2.5, 250, 1250, ...), sqrt(0.5 / 250) * expected_maximum(trials))
  }
  expect_close(deflated(100, -3, 10), 0.9003968344)
  expect_close(deflated(46, -3, 10), 0.9505017069)
  expect_close(deflated(88), 0.9504908167)
  expect_close(c(min_backtest_length(45), min_backtest_length(46)), c(4.998087004, 5.036302718))
  expect_equal(min_backtest_length(45, 2), min_backtest_length(45) / 4)
  expect_identical(c(min_backtest_length(1), min_backtest_length(1.2)), c(0, 0))
})

test_that("series give the moments that the formulas take", {
  set.seed(1)
  r <- rexp(200) / 100 - 0.008
  central <- function(power) mean((r - mean(r))^power)
  moments <- list(
    sharpe = mean(r) / sd(r),
    n = 200,
    skewness = central(3) / central(2)^1.5,
    kurtosis = central(4) / central(2)^2
  )
  expect_equal(probabilistic_sharpe_ratio(r, 0.05), sharpe_probability(moments, 0.05))
  moments$n <- min_track_record_length(r, 0.05, 0.9)
  expect_equal(sharpe_probability(moments, 0.05), 0.9)
  expect_identical(min_track_record_length(r, 1), Inf)
  expect_equal(
    deflated_sharpe_ratio(r, n_trials = 1, var_sharpe = 1),
    probabilistic_sharpe_ratio(r)
  )
})

test_that("trials give their number, variance and correlation", {
  set.seed(1)
  trials <- noise(100, 6) + rnorm(100, sd = 0.01)
  variance <- var(plain_sharpe(trials))
  deflated <- function(...) deflated_sharpe_ratio(trials[, 1], ...)
  expect_equal(deflated(trials = trials), deflated(n_trials = 6, var_sharpe = variance))
  expect_equal(
    deflated(trials = trials, n_trials = 50),
    deflated(n_trials = 50, var_sharpe = variance)
  )
  rho <- mean(cor(trials)[upper.tri(diag(6))])
  expect_equal(effective_n_trials(trials), rho + (1 - rho) * 6)
  expect_equal(effective_n_trials(trials[, c(1, 1, 1)]), 1)
  expect_equal(effective_n_trials(cbind(trials[, 1], -trials[, 1])), 2)
})

test_that("returns may be a vector, matrix, data frame or xts", {
  set.seed(1)
  returns <- cbind(a = rnorm(30), b = 0.1)
  expected <- c(a = probabilistic_sharpe_ratio(returns[, "a"]), b = NA)
  expect_identical(probabilistic_sharpe_ratio(returns), expected)
  expect_identical(probabilistic_sharpe_ratio(as.data.frame(returns)), expected)
  expect_identical(min_track_record_length(returns[, "b"]), NA_real_)
  skip_without("xts")
  expect_identical(probabilistic_sharpe_ratio(xts::xts(returns, days(1:30))), expected)
})

test_that("bad returns are refused, never dropped", {
  expect_snapshot({
    refusal(probabilistic_sharpe_ratio(c(0.1, NA, 0.2, Inf)))
    refusal(probabilistic_sharpe_ratio(0.1))
    refusal(probabilistic_sharpe_ratio("0.1"))
    refusal(probabilistic_sharpe_ratio(data.frame(day = days(1:3), a = 1:3)))
    refusal(min_track_record_length(1:3, confidence = 0.5))
    refusal(deflated_sharpe_ratio(1:3, n_trials = 10))
    refusal(deflated_sharpe_ratio(1:3, trials = cbind(a = 1:3, b = 0)))
    refusal(effective_n_trials(1:3))
    refusal(min_backtest_length(0.5))
  })
})
