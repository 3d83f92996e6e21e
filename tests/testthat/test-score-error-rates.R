skip_on_cran()

test_that("the probabilistic Sharpe ratio keeps its level, where the papers' formula does not", {
  set.seed(1)
  for (name in names(unskilled_cases)) {
    rates <- sharpe_rates(unskilled_cases[[name]], 1000)
    expect_lte(rates[["alarms"]], 0.08, label = name)
    expect_gte(rates[["covered"]], 0.92, label = name)
  }
  expect_gt(sharpe_rates(unskilled_cases$`20-bar overlap`, 200, serial = FALSE)[["alarms"]], 0.25)
})

# With 200 runs a rate of 6% has a standard error of 1.7 points, so each case gets some slack.
test_that("comparisons keep their level", {
  set.seed(1)
  rates <- vapply(unskilled_cases, comparison_rates, numeric(6), runs = 200, times = 199)
  expect_lte(mean(rates["alarms", ]), 0.07)
  expect_lte(max(rates["alarms", ]), 0.11)
  expect_gte(mean(rates["all_best", ]), 0.92)
  expect_gte(min(rates["best", ]), 0.92)
  expect_gte(min(rates["covered", ]), 0.92)
})

test_that("on independent data little power is lost", {
  set.seed(1)
  for (power in list(sharpe_power(250, 2000), benchmark_power(250, 10, 400, times = 499))) {
    expect_gt(power[["ours"]], max(power[["textbook"]] - 0.04, 0.4))
  }
})

test_that("a clear winner is singled out", {
  set.seed(1)
  alone <- replicate(20, {
    x <- unskilled(1000, 10, "overlap", 5) + rep(c(1, numeric(9)), each = 1000)
    identical(compare_models(x, better = "higher")$in_best_set, 1:10 == 1)
  })
  expect_true(all(alone))
})

test_that("rare large losses, drifting seasons and long memory are not taken for skill", {
  set.seed(1)
  skewed <- vapply(skewed_cases[c(1, 2, 4)], skewed_rates, numeric(2), runs = 300, times = 199)
  expect_lte(max(skewed["alarms", ]), 0.1)
  expect_gte(min(skewed["best", ]), 0.92)
  lasting <- vapply(lasting_cases, comparison_rates, numeric(6), runs = 200, times = 199)
  expect_true(all(lasting["alarms", ] <= c(0.1, 0.15)))
  expect_true(all(sapply(lasting_cases, sharpe_rates, 1000)["alarms", ] <= c(0.1, 0.15)))
})

test_that("a season that never changes costs little power", {
  set.seed(1)
  found <- replicate(100, {
    x <- rnorm(120) + 2 * sin(1:120 * pi / 6)^3 + 0.8
    raises_alarm(compare_models(x, better = "higher", benchmark = 0, times = 199))
  })
  expect_gt(mean(found), 0.85)
})

test_that("a bet on reversal finds no AUC in a random walk", {
  skip_without("yardstick")
  set.seed(1)
  found <- replicate(200, {
    level <- cumsum(rnorm(1130))
    rows <- data.frame(day = 121:1120)
    rows$rose <- level[rows$day + 10] > level[rows$day]
    rows$p_TRUE <- plogis((level[rows$day - 120] - level[rows$day]) / 50)
    bets <- as_predictions(rows, rose, p_TRUE, prediction_times = day, horizon = 10)
    raises_alarm(suppressWarnings(compare_models(bets, metric = "roc_auc", benchmark = 0.5)))
  })
  expect_lte(mean(found), 0.12)
})
