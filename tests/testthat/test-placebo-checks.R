test_that("a label that was made beforehand is refused, in any form", {
  set.seed(1)
  data <- placebo_walk(1200)
  for (bars in c(1, 6, 20)) {
    gain <- return_between(data, 0, bars)
    labels <- list(gain, ifelse(gain > 0, "up", "down"), data$close * exp(gain))
    for (label in labels) {
      data$label <- label
      expect_input_error(test_on_placebos(data, fixed = label), "`label` knows the next change")
    }
    expect_input_error(test_on_placebos(data, values = label), "`label` knows the next change")
  }
})

test_that("a predictor that was made from the prices is refused", {
  set.seed(2)
  data <- placebo_panel(300, 3)
  data <- transform(data, yield = asset / close, momentum = return_between(data, -20, 0))
  expect_input_error(test_on_placebos(data, fixed = yield), "`yield` moves with `close`")
  expect_input_error(test_on_placebos(data, values = momentum), "`momentum` moves with `close`")
})

test_that("returns, outside predictors and real skill are let through", {
  set.seed(3)
  data <- placebo_walk(600, memory = 0.3)
  data <- transform(
    data,
    change = return_between(data, -1, 0),
    hint = return_between(data, 0, 1) + rnorm(600, 0, 0.03),
    rate = exp(cumsum(rnorm(600, 0, 0.01))),
    shares = 10
  )
  result <- test_on_placebos(data, values = change, fixed = c(hint, rate, shares), times = 19)
  expect_identical(result$p_value, 0.05)
  expect_length(placebo_runs(result)$notes, 0)
})

test_that("prices must be of one thing, with the close first", {
  wide <- data.frame(day = 1:300, EuStockMarkets[1:300, ])
  expect_input_error(
    seen_by_study(wide, prediction_times = day, prices = c(DAX, SMI)),
    "`SMI` drifts away from `DAX`"
  )
  bars <- data.frame(day = 1:299, open = wide$DAX[-300], close = wide$DAX[-1])
  expect_input_error(
    seen_by_study(bars, prediction_times = day, prices = open:close),
    "close first"
  )
  placebo <- seen_by_study(bars, prediction_times = day, prices = close:open)[[2]]
  expect_identical(placebo$open[-1], placebo$close[-299])
})

test_that("without prices, overlapping labels and levels are refused", {
  stocks <- stock_panel()[1:1200, ]
  try_columns <- function(...) seen_by_study(stocks, prediction_times = date, ...)
  expect_input_error(try_columns(values = forward_return, fixed = momentum_20), "overlap")
  expect_input_error(try_columns(values = c(next_return, forward_return)), "moves with")
  expect_input_error(try_columns(values = next_return, fixed = forward_return), "moves with")
  expect_length(try_columns(values = next_return, fixed = momentum_20), 4)
  stocks$level <- cumprod(1 + stocks$next_return)
  expect_input_error(try_columns(values = level), "changes too slowly")
  expect_input_error(try_columns(values = next_return, fixed = level), "`level` moves with")
})

test_that("a panel with no series is asked for it", {
  stocks <- stock_panel()
  expect_input_error(
    seen_by_study(stocks, prediction_times = date, values = next_return),
    "Is it `asset`"
  )
  expect_length(
    seen_by_study(stocks, prediction_times = date, series = FALSE, values = next_return),
    4
  )
})

test_that("the print names what the placebos cannot keep", {
  set.seed(4)
  notes <- function(...) paste(placebo_grounds(test_on_placebos(..., times = 5)), collapse = " ")
  expect_match(notes(placebo_panel(60, 30, holes = 0.2)), "rows parted from the rest")
  data <- transform(placebo_walk(), volume = c(stats::filter(rnorm(500), 0.7, "recursive")))
  expect_match(notes(data, values = volume), "slow movements of `volume`")
})
