splits_of <- function(...) as.data.frame(probability_of_backtest_overfitting(...)$splits[2:5])

test_that("every split agrees with the oracle", {
  for (seed in 1:25) {
    set.seed(seed)
    trials <- noise(sample(90:130, 1), sample(2:9, 1))
    args <- list(trials, pick(2, 4, 6, 8), purge = pick(0, 0, 3), embargo = pick(0, 0, 4))
    expect_equal(do.call(splits_of, args), do.call(oracle_pbo, args))
  }
  # This embargo swallows whole blocks.
  trials <- noise(100, 3)
  expect_equal(splits_of(trials, 4, purge = 2, embargo = 0), oracle_pbo(trials, 4, 2))
  expect_input_error(splits_of(trials, 10, embargo = 12), "fewer than 2 rows")
})

test_that("the summary comes from the splits", {
  set.seed(1)
  trials <- noise(97, 5)
  result <- probability_of_backtest_overfitting(as.data.frame(trials), 8)
  expected <- oracle_pbo(trials, 8)
  fit <- lm(out_of_sample ~ in_sample, expected)
  expect_equal(result$splits$logit, qlogis(expected$rank / 6))
  expect_equal(result$pbo, mean(expected$rank <= 3))
  expect_equal(result$share_at_median, mean(expected$rank == 3))
  expect_equal(result$probability_of_loss, mean(expected$out_of_sample < 0))
  expect_equal(unname(result$degradation), unname(c(rev(coef(fit)), summary(fit)$r.squared)))
  expect_snapshot(result)
})

test_that("flat stretches, ties and far offsets are scored exactly", {
  set.seed(1)
  trials <- noise(120, 6)
  trials[1:80, 1] <- 0
  trials[, 2] <- 0.1
  trials[, 3] <- trials[, 4]
  trials[1:20, 5] <- trials[1:20, 5] - 1e6
  expect_equal(suppressWarnings(splits_of(trials, 6)), oracle_pbo(trials, 6))
  expect_identical(probability_of_backtest_overfitting(trials[, c(3, 4)], 6)$pbo, 1)
})

test_that("a custom metric gets each half's rows in time order", {
  set.seed(1)
  trials <- noise(60, 4)
  worst_dip <- function(x) apply(x, 2, function(r) min(cumsum(r)))
  expect_equal(
    splits_of(trials, 6, purge = 2, metric = worst_dip),
    oracle_pbo(trials, 6, 2, metric = worst_dip)
  )
})

test_that("an xts gives time to the purge", {
  skip_without("xts")
  set.seed(1)
  trials <- noise(60, 4)
  expect_equal(
    splits_of(xts::xts(trials, days(1:60)), 4, purge = "2 days"),
    oracle_pbo(trials, 4, 2)
  )
})

test_that("noise averages a half, and a planted edge near zero", {
  set.seed(1)
  pbo <- function(edge) {
    mean(replicate(150, {
      trials <- noise(160, 12)
      trials[, 1] <- trials[, 1] + edge
      probability_of_backtest_overfitting(trials, 8)$pbo
    }))
  }
  expect_lt(abs(pbo(0) - 0.5), 0.05)
  expect_lt(pbo(0.006), 0.02)
})

test_that("the result tidies and draws", {
  skip_without("ggplot2", "generics")
  set.seed(1)
  result <- probability_of_backtest_overfitting(noise(100, 9), 8)
  expect_identical(generics::tidy(result), result$splits)
  bars <- ggplot2::layer_data(ggplot2::autoplot(result))
  expect_equal(sum(bars$y[bars$x < 0]), result$pbo)
  points <- ggplot2::layer_data(ggplot2::autoplot(result, "degradation"), 2)
  expect_equal(points$y, result$splits$out_of_sample)
})

test_that("bad arguments are refused", {
  trials <- matrix(sin(1:60), 30)
  expect_snapshot({
    refusal(probability_of_backtest_overfitting(trials, 5))
    refusal(probability_of_backtest_overfitting(trials, 26))
    refusal(probability_of_backtest_overfitting(trials[1:10, ]))
    refusal(probability_of_backtest_overfitting(trials[1:2, ], 2))
    refusal(probability_of_backtest_overfitting(trials[, 1]))
    refusal(probability_of_backtest_overfitting(trials, 4, metric = mean))
    refusal(probability_of_backtest_overfitting(trials, 4, metric = "sharpe"))
  })
})

test_that("ties, zeros and constants are judged within rounding error", {
  set.seed(1)
  # Whole numbers have exact sums, so equal ratios come out equal.
  exact <- function(x) {
    spread <- nrow(x) * colSums(x^2) - colSums(x)^2
    ifelse(spread == 0, 0, colSums(x) * abs(colSums(x)) / spread)
  }
  for (i in 1:20) {
    whole <- matrix(sample(-1:1, 24 * 5, replace = TRUE), 24)
    for (metrics in list(list(NULL, exact), list(colMeans, colSums))) {
      found <- probability_of_backtest_overfitting(whole * 0.07, 6, metric = metrics[[1]])$splits
      expected <- oracle_pbo(whole, 6, metric = metrics[[2]])
      expect_equal(found$best, expected$best)
      expect_equal(found$rank, expected$rank)
      expect_identical(sign(found$out_of_sample), sign(expected$out_of_sample))
    }
  }
  r <- rnorm(300, sd = 0.01)
  levered <- probability_of_backtest_overfitting(outer(r, c(1, 3, 0.7, 11)), 6)
  expect_identical(levered$share_at_median, 1)
  deposit <- 1.0003^(1:300) / 1.0003^(0:299) - 1
  expect_equal(
    probability_of_backtest_overfitting(cbind(r, deposit), 6),
    probability_of_backtest_overfitting(cbind(r, 0), 6)
  )
})
