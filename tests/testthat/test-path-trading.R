# Rows for some of the prices: a screen drops some, and only every `every`-th day is kept.
screened_rows <- function(prices, every = 1, size = 0.4) {
  day <- match(as.Date(prices$time), sort(unique(as.Date(prices$time))))
  rows <- prices[runif(nrow(prices)) < 0.7 & day %% every == 0, c("time", "series")]
  rows$weight <- rnorm(nrow(rows), sd = size) * (runif(nrow(rows)) < 0.9)
  rows$cost <- runif(nrow(rows), 0, 0.005)
  rows
}

trade <- function(rows, prices, ...) {
  path_returns(frame_path(rows), prices = prices, weights = weight, cost = .data$cost, ...)
}

test_that("rebalancing matches a count of shares and cash", {
  for (seed in seq_len(cases(24))) {
    set.seed(seed)
    prices <- ragged_prices(staggered = seed %% 2 == 0)
    rows <- screened_rows(prices, every = c(1, 1, 5, 13)[[seed %/% 2 %% 4 + 1]])
    # Some rows close a position on its holiday.
    closed <- data.frame(
      time = sample(unique(rows$time), 3),
      series = "b",
      weight = 0,
      cost = 0.001
    )
    rows <- rbind(rows, closed[!closed$time %in% rows$time[rows$series == "b"], ])
    bars <- oracle_ledger(rows, prices)
    expect_ledger(trade(rows, prices, hold = "next"), bars)
    expect_ledger(
      trade(rows, prices, hold = "next", period = "1 week"),
      oracle_periods(bars, "%G-%V")
    )
  }
})

test_that("positions of their own match a count of shares and cash", {
  skip_on_cran()
  for (seed in seq_len(cases(24))) {
    set.seed(seed)
    prices <- ragged_prices(staggered = seed %% 2 == 0, n_days = 60)
    rows <- screened_rows(prices, every = seed %% 3 + 1, size = 0.2)
    expected <- function(...) {
      oracle_ledger(cbind(rows, exit = oracle_exits(rows, prices, ...)), prices)
    }
    later <- function(days) timechange::time_add(rows$time, day = days)
    count <- sample(12, 1)
    expect_ledger(trade(rows, prices, hold = count), expected(count = count))
    expect_ledger(trade(rows, prices, hold = "9 days"), expected(later(9)))
    ends <- later(sample(15, nrow(rows), TRUE))
    paths <- frame_path(rows)
    paths$.label_end <- ends[paths$.row]
    expect_ledger(
      path_returns(paths, prices = prices, weights = weight, cost = .data$cost, hold = "label"),
      expected(ends)
    )
  }
})

test_that("ruin is final, and wealth may span many powers of ten", {
  totals <- NULL
  for (seed in seq_len(cases(24))) {
    set.seed(seed)
    prices <- ragged_prices(volatility = 0.15)
    rows <- screened_rows(prices, size = if (seed %% 2 == 0) 1.2 else 3)
    returns <- trade(rows, prices, hold = "next")
    expect_ledger(returns, oracle_ledger(rows, prices))
    rows$weight <- rows$weight / 2
    exits <- oracle_exits(rows, prices, count = 3)
    expect_ledger(trade(rows, prices, hold = 3), oracle_ledger(cbind(rows, exit = exits), prices))
    totals <- c(totals, prod(1 + returns$return))
  }
  expect_true(any(totals == 0))

  # The price halves on each of 2,000 bars, which no double could follow.
  rows <- data.frame(time = 1:2000, series = "a", weight = 1, earned = -0.5)
  expect_equal(path_returns(frame_path(rows), earned, weights = weight)$return, rows$earned)
  prices <- data.frame(time = 1:60, series = "a", price = 2^(1:60))
  rows <- cbind(prices[1:50, 1:2], weight = 0.3, cost = 0.01)
  exits <- oracle_exits(rows, prices, count = 3)
  expect_ledger(trade(rows, prices, hold = 3), oracle_ledger(cbind(rows, exit = exits), prices))
})

test_that("long-only portfolios match PerformanceAnalytics", {
  skip_on_cran()
  skip_without("PerformanceAnalytics", "xts")
  for (every in c(1, 7, 100)) {
    set.seed(every)
    earned <- matrix(rnorm(400, sd = 0.03), 80, dimnames = list(NULL, letters[1:5]))
    prices <- xts::xts(apply(rbind(1, 1 + earned), 2, cumprod), days(0:80))
    when <- unique(c(seq(0, 79, every), 79))
    weights <- proportions(matrix(runif(5 * length(when)), ncol = 5), 1)
    colnames(weights) <- letters[1:5]
    theirs <- PerformanceAnalytics::Return.portfolio(
      xts::xts(earned, days(1:80)),
      xts::xts(weights, days(when)),
      verbose = TRUE
    )
    rows <- expand.grid(time = days(when), series = letters[1:5])
    ours <- trade(cbind(rows, weight = c(weights), cost = 0), prices, hold = "next")
    expect_equal(ours$return, as.double(theirs$returns))
    traded <- as.matrix(theirs$BOP.Weight)[-1, ] - as.matrix(theirs$EOP.Weight)[-80, ]
    expect_equal(ours$turnover, c(1, rowSums(abs(traded))), ignore_attr = TRUE)
  }
})

two_prices <- data.frame(
  time = days(0:6),
  series = rep(c("a", "b"), each = 7),
  price = c(100 * 1.1^(0:6), rep(50, 7))
)

test_that("a path that skips a bar must say how long it holds", {
  rows <- data.frame(time = days(c(0, 3)), series = "a", weight = 1, cost = 0)
  expect_snapshot(refusal(trade(rows, two_prices)))
  expect_equal(trade(rows, two_prices, hold = "next")$return, rep(0.1, 4))
  expect_equal(trade(rows, two_prices, hold = 1)$return, c(0.1, 0, 0, 0.1))
  expect_equal(trade(transform(rows, weight = 0:1), two_prices)$return, c(0, 0, 0, 0.1))
  # Nothing that is held has a price on the bars between.
  expect_equal(trade(rows, two_prices[-(2:3), ])$return, c(0, 0, 0.331, 0.1))
})

test_that("each model and path is traded alone, and events cover the same bars for all", {
  set.seed(1)
  paths <- noise_paths(30, 3)
  prices <- data.frame(time = 1:40, price = exp(cumsum(rnorm(40, sd = 0.01))))
  events <- paths[paths$.pred > 0.005, ]
  earn <- function(paths) path_returns(paths, prices = prices, weights = 0.2, hold = 3, cost = 0.01)
  together <- earn(events[sample(nrow(events)), ])
  expect_identical(backtest_summary(together)$n_models, rep(3L, 3))
  for (path in 1:3) {
    alone <- earn(events[events$.config == "m2" & events$path == path, ])
    own <- together[together$.config == "m2" & together$path == path, ]
    expect_equal(prod(1 + own$return), prod(1 + alone$return))
  }
})

test_that("without weights rows share the capital, unless it is still in use", {
  rows <- two_prices[two_prices$time < days(4), c("time", "series")]
  expect_equal(path_returns(frame_path(rows), prices = two_prices)$return, rep(0.05, 4))
  expect_snapshot(refusal(path_returns(frame_path(rows), prices = two_prices, hold = 2)))
})

test_that("an open label lasts to the last price, unless it would outlast all the others", {
  paths <- timed_path(days(0:1), 1:0)
  paths$.label_end <- days(c(2, Inf))
  earn <- function(prices) path_returns(paths, prices = prices, weights = .pred, hold = "label")
  expect_equal(earn(two_prices[1:4, ])$return, c(0.1, 0.1, 0))
  expect_input_error(earn(two_prices[1:7, ]), "is open in 1 row: 2")
})

test_that("prices may be in any order, class and shape", {
  skip_on_cran()
  set.seed(1)
  prices <- ragged_prices()
  rows <- screened_rows(prices)
  expected <- trade(rows, prices, hold = 4)$
  return
  expect_same <- function(prices, own = rows) {
    expect_equal(trade(own, prices, hold = 4)$return, expected)
  }
  convert <- function(...) {
    expect_same(transform(prices, ...), transform(rows, ...))
  }
  expect_same(transform(prices, time = format(time), series = factor(series)))
  expect_same(prices[order(prices$series, prices$time), ])
  expect_same(rbind(prices, transform(prices, series = toupper(series))))
  convert(series = match(series, letters) * 1e5)
  convert(time = as.integer(time))
  accented <- function(x) transform(x, series = paste0("\u00e9", series))
  mixed <- accented(prices)
  mixed$series[1:50] <- iconv(mixed$series[1:50], "UTF-8", "latin1")
  expect_same(mixed, accented(rows))
  skip_without("xts", "nanotime")
  wide <- tapply(prices$price, prices[c("time", "series")], identity)
  expect_same(xts::xts(wide, as.Date(rownames(wide))))
  in_nanoseconds <- function(x) `$<-`(x, "time", nanotime::as.nanotime(x$time) + 1L)
  expect_same(in_nanoseconds(prices), in_nanoseconds(rows))
  skip_without("dplyr")
  expect_same(dplyr::group_by(prices, series))
})

test_that("prices that went through the screen warn", {
  set.seed(1)
  prices <- ragged_prices()
  rows <- screened_rows(prices)
  expect_no_warning(trade(rows, prices, hold = 1))
  expect_warning(
    trade(rows, merge(prices, rows), hold = 1),
    "screened",
    class = "purgefold_warning"
  )
})

test_that("bad prices are refused, with their rows", {
  skip_on_cran()
  rows <- data.frame(time = days(0:2), series = "a", weight = 1, cost = 0)
  with_price <- function(value) `[<-`(two_prices, c(3, 9), "price", value)
  expect_input_error(trade(rows, `[<-`(two_prices, 4, "series", NA)), "missing in 1 row: 4")
  expect_snapshot({
    refusal(trade(rows, two_prices[c(1:14, 2), ]))
    refusal(trade(rows, two_prices[-2]))
    refusal(trade(rows, with_price(NA)))
    refusal(trade(rows, with_price(c(0, -1))))
    refusal(trade(rows, with_price("1")))
    refusal(trade(rows, `[<-`(two_prices, 4, "time", NA)))
    refusal(trade(rows, two_prices[-3]))
    refusal(trade(rows, two_prices[0, ]))
    refusal(trade(rows, 1:3))
    refusal(trade(rows, transform(two_prices, time = as.POSIXct(time))))
    refusal(trade(rows, transform(two_prices, series = match(series, letters))))
    refusal(trade(rows, two_prices[-c(2, 9), ]))
    refusal(trade(rows, two_prices[-2, ]))
    refusal(trade(transform(rows, series = "{z}"), two_prices))
    refusal(trade(rows[1, ], two_prices[1, ]))
    refusal(trade(transform(rows, weight = c(1, NA, 1)), two_prices))
    refusal(trade(rows, two_prices, series = FALSE))
    refusal(trade(transform(rows, series = c("a", "b", "a")), two_prices[1:7, -2]))
    refusal(trade(rows, two_prices, returns = weight))
    refusal(trade(rows, two_prices, hold = 0))
    refusal(trade(rows, two_prices, hold = "lable"))
    refusal(trade(rows, two_prices, hold = "label"))
  })
})
