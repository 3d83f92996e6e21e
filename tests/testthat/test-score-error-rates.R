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
  rates <- vapply(unskilled_cases, comparison_rates, numeric(5), runs = 200, times = 199)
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
