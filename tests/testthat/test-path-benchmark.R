skip_on_cran()

holding <- function(times, earned, ...) path_returns(timed_path(times, earned), .pred, ...)

# The benchmark as `compare_models()` would take it.
matched <- function(benchmark, returns) {
  table <- return_tables(returns, NULL)[[1]]
  benchmark_series(benchmark, table$returns, table$time, returns, NULL)
}

# A coin that trades every day, with its return until the next.
coin <- local({
  set.seed(1)
  earned <- rnorm(400, sd = 0.01)
  data.frame(time = days(0:399), return = earned, price = cumprod(c(1, 1 + earned[-400])))
})

as_returns <- function(coin) coin[c("time", "return")]

test_that("an asset is its own benchmark, on any calendar and in any class of time", {
  weekdays <- coin[0:399 %% 7 < 5, ]
  prices <- weekdays[c("time", "price")]
  paths <- timed_path(weekdays$time[1:250])
  at_close <- function(x) transform(x, time = new_york(paste(time, "16:00")))
  for (period in list(NULL, "1 week", "1 month")) {
    returns <- path_returns(paths, prices = prices, period = period)
    for (benchmark in list(as_returns(coin), coin[sample(400), c("time", "price")], prices)) {
      expect_equal(matched(benchmark, returns), returns$return)
      expect_equal(matched(at_close(benchmark), returns), returns$return)
    }
  }
  hours_apart <- transform(at_close(prices), time = time - 5 * 3600)
  returns <- path_returns(timed_path(hours_apart$time[1:250]), prices = hours_apart)
  expect_equal(matched(at_close(prices), returns), returns$return)
  skip_without("xts")
  expect_equal(matched(xts::xts(coin$return, coin$time), returns), returns$return)
  expect_input_error(matched(xts::xts(coin$price, coin$time), returns), "looks like prices")
})

test_that("a period ends where it did, though the next is missing or not known", {
  returns <- holding(coin$time[1:300], coin$return[1:300], period = "1 month")
  expect_equal(matched(as_returns(coin), returns), returns$return)
  expect_equal(matched(as_returns(coin), returns[-(3:5), ]), returns$return[-(3:5)])

  # The last row is a Friday's, and earns the weekend.
  open <- which(0:392 %% 7 < 5)
  earned <- coin$price[open[-1]] / coin$price[open[-281]] - 1
  expect_equal(matched(as_returns(coin), holding(coin$time[open[-281]], earned)), earned)

  folds <- walk_forward(400, 50, 20, 50, prediction_times = coin$time, horizon = 1)
  paths <- backtest_paths(folds, lapply(folds, function(fold) coin$return[fold$test]))
  expect_equal(matched(coin[c("time", "price")], path_returns(paths, .pred)), paths$.pred)
})

test_that("month ends meet last trading days, and months meet dates", {
  ends <- coin[format(coin$time + 1, "%d") == "01", c("time", "price")]
  earned <- ends$price[-1] / ends$price[-13] - 1
  expect_equal(matched(ends, holding(ends$time[-13] - c(0, 2, 1), earned)), earned)
  skip_without("zoo")
  monthly <- holding(zoo::as.yearmon(ends$time[-13]), earned)
  expect_equal(matched(coin[1:397, c("time", "price")], monthly), earned)
})

test_that("a benchmark that does not fit the periods is refused", {
  returns <- holding(coin$time[10:300], coin$return[10:300])
  dated <- as_returns(coin)
  expect_snapshot({
    refusal(matched(transform(dated, time = time + 1), returns))
    refusal(matched(dated[20:400, ], returns))
    refusal(matched(coin[1:300, c("time", "price")], returns))
    refusal(matched(dated[c(1:400, 7), ], returns))
    refusal(matched(transform(dated, time = 1:400), returns))
    refusal(matched(transform(coin, price = c(0, price[-1])), returns))
  })
  expect_input_error(matched(transform(dated, time = time - 1), returns), "one period later")
  expect_input_error(matched(dated[seq(1, 400, 7), ], returns), "has no value at")
  expect_input_error(matched(dated[-(100:130), ], returns), "has no value at")
})

test_that("returns made elsewhere and dated by their end do not pass against prices", {
  ending <- as_return_table(data.frame(time = coin$time[2:300], a = coin$return[1:299]), "x", NULL)
  expect_input_error(matched(coin[c("time", "price")], ending), "clearly better")
})
