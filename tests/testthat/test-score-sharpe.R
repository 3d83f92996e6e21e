# Annual figures, as the papers give them.
annual <- function(sharpe, per_year, n = NA, skewness = 0, kurtosis = 3) {
  moments <- list(sharpe = sharpe / sqrt(per_year), n = n, skewness = skewness, kurtosis = kurtosis)
  independent_sharpe(moments)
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
  expect_equal(
    probabilistic_sharpe_ratio(r, 0.05, serial = FALSE),
    sharpe_probability(independent_sharpe(moments), 0.05)
  )
  moments$n <- min_track_record_length(r, 0.05, 0.9, serial = FALSE)
  expect_equal(sharpe_probability(independent_sharpe(moments), 0.05), 0.9)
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
    refusal(deflated_sharpe_ratio(1:3, var_sharpe = 1))
    refusal(deflated_sharpe_ratio(1:3, trials = cbind(a = 1:3, b = 0)))
    refusal(effective_n_trials(1:3))
    refusal(min_backtest_length(0.5))
  })
})

test_that("the serial variance is the mean square of the slowest cosines", {
  set.seed(1)
  for (n in c(3, 25, 301, 2048, 9001)) {
    r <- 0.002 + as.numeric(stats::arima.sim(list(ar = 0.4), n, sd = 0.01))
    estimate <- estimate_sharpe(matrix(r))
    z <- (r - mean(r)) / sqrt(mean((r - mean(r))^2))
    influence <- z - mean(r) / sd(r) / 2 * (z^2 - 1)
    waves <- sqrt(2 / n) * cos(pi * outer(seq_len(n) - 0.5, seq_len(estimate$freedom)) / n)
    variance <- mean((influence %*% waves)^2)
    expect_equal(estimate$variance, variance, tolerance = if (n > 2048) 0.01 else 1e-9)
    expect_equal(
      probabilistic_sharpe_ratio(r, 0.1),
      pt((mean(r) / sd(r) - 0.1) * sqrt((n - 1) / estimate$variance), estimate$freedom)
    )
  }
})

test_that("the probability, the interval and the track record agree", {
  set.seed(1)
  r <- 0.004 + as.numeric(stats::arima.sim(list(ar = 0.4), 200, sd = 0.01))
  interval <- sharpe_interval(estimate_sharpe(matrix(r)), 0.9)
  expect_equal(probabilistic_sharpe_ratio(r, interval$lower), 0.95)
  expect_equal(probabilistic_sharpe_ratio(r, interval$upper), 0.05)
  expect_equal(min_track_record_length(r, interval$lower), 200)
  expect_gt(min_track_record_length(r), 1.5 * min_track_record_length(r, serial = FALSE))
})

test_that("a number of trials is enough to deflate", {
  set.seed(1)
  r <- rnorm(500, 0.001, 0.01)
  plain <- probabilistic_sharpe_ratio(r, serial = FALSE)
  expect_equal(deflated_sharpe_ratio(r, n_trials = 1), probabilistic_sharpe_ratio(r))
  expect_equal(
    deflated_sharpe_ratio(r, n_trials = 100, serial = FALSE),
    pnorm(qnorm(plain) - 2.530602893)
  )
})

test_that("rounding error is neither risk nor return", {
  deposit <- 1.0003^(1:300) / 1.0003^(0:299) - 1
  hedged <- (1:300 / 1000 + 0.1) - 0.1 - 1:300 / 1000
  constants <- cbind(deposit, hedged, logs = diff(log(1e4 * 1.0003^(0:300))))
  expect_true(all(apply(constants, 2, sd) > 0))
  for (serial in c(TRUE, FALSE)) {
    expect_true(all(is.na(probabilistic_sharpe_ratio(constants, serial = serial))))
    expect_true(all(is.na(min_track_record_length(constants, serial = serial))))
    expect_true(all(is.na(deflated_sharpe_ratio(constants, n_trials = 5, serial = serial))))
    expect_identical(min_track_record_length(c(0.1, 0.2, -0.3), serial = serial), Inf)
  }
  expect_error(effective_n_trials(constants), "constant in 3", class = "purgefold_error_input")
  set.seed(1)
  r <- rnorm(100, 0.1)
  expect_equal(probabilistic_sharpe_ratio(r * 1e-10), probabilistic_sharpe_ratio(r))
})

test_that("prices and overlapping labels warn wherever they are scored", {
  prices <- unclass(EuStockMarkets)[, 1:4]
  labels <- diff(log(prices), lag = 5)
  scores <- list(
    probabilistic_sharpe_ratio,
    min_track_record_length,
    effective_n_trials,
    function(x) deflated_sharpe_ratio(x[, 1], trials = x),
    function(x) deflated_sharpe_ratio(sin(1:50 * 2), trials = x),
    function(x) probability_of_backtest_overfitting(x, 4)
  )
  for (score in scores) {
    expect_warning(score(prices), "prices", class = "purgefold_warning")
    expect_warning(score(exp(diff(log(prices)))), "ratios", class = "purgefold_warning")
    expect_warning(score(labels), "overlapping", class = "purgefold_warning")
    expect_no_warning(score(diff(log(prices))))
  }
  set.seed(1)
  expect_no_warning(probabilistic_sharpe_ratio(stats::arima.sim(list(ar = 0.5), 300, sd = 0.01)))
  expect_no_warning(probabilistic_sharpe_ratio(seq(0.001, 0.004, length.out = 100)))
})
