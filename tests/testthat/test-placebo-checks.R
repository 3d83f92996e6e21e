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

test_that("the p-value allows for the common movement that gaps take away", {
  set.seed(4)
  data <- placebo_panel(200, 100, holes = 0.2)
  market_variance <- function(x) sum(rowsum(return_between(x, -1, 0), x$day, na.rm = TRUE)^2)
  lost <- test_on_placebos(data, market_variance, times = 19)
  note <- placebo_runs(lost)$notes
  widening <- as.double(sub(".*vary ([0-9.]+) times.*", "\\1", note))
  expect_gt(widening, 1.3)
  expect_equal(widening, lost$estimate / lost$placebo, tolerance = 0.1)
  scores <- cbind(c(2.2, qnorm(ppoints(99))))
  expect_identical(times_beaten(scores, "higher", 1), sum(scores[-1] > 2.2))
  expect_identical(times_beaten(scores, "higher", 2), sum(scores[-1] > 1.11))
})

test_that("a slow column in `values` gets no credit for being slow", {
  set.seed(5)
  data <- transform(placebo_walk(), volume = c(stats::filter(rnorm(500), 0.7, "recursive")))
  memory <- function(x) cor(x$volume[-1], x$volume[-500])
  result <- test_on_placebos(data, function(x) memory(x) + following_study(x), values = volume)
  expect_gt(result$p_value, 0.1)
  expect_match(placebo_runs(result)$notes, "leave `volume` in place")
  # As the outcome, it really can be predicted.
  expect_identical(test_on_placebos(data, memory, values = volume, times = 19)$p_value, 0.05)
})
