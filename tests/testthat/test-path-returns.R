test_that("returns and prices give the same ledger where every series has every bar", {
  for (seed in 1:4) {
    set.seed(seed)
    rows <- ragged_prices(holidays = 0)
    rows$weight <- rnorm(nrow(rows), sd = 0.5)
    rows$cost <- runif(nrow(rows), 0, 0.01)
    # A series' last row earns its return until the next bar, and is sold there.
    times <- sort(unique(rows$time))
    lasts <- rows[rows$time == ave(rows$time, rows$series, FUN = max), ]
    lasts$time <- c(times, max(times) + 1)[match(lasts$time, times) + 1]
    lasts$price <- lasts$price * (1 + lasts$earned)
    bars <- oracle_ledger(rows, rbind(rows, lasts))
    earn <- function(...) {
      path_returns(frame_path(rows), earned, weights = weight, cost = .data$cost, ...)
    }
    expect_ledger(earn(), bars)
    expect_ledger(earn(period = "1 Month"), oracle_periods(bars, "%Y-%m"))
  }
})

test_that("without weights each bar's rows share the capital, and trades are not known", {
  set.seed(1)
  panel <- ragged_panel()
  paths <- timed_path(panel$date, panel$earned, series = panel$asset)
  daily <- tapply(panel$earned, panel$date, mean)
  returns <- path_returns(paths[sample(nrow(paths)), ], .pred)
  expect_equal(returns$return, as.double(daily))
  expect_true(all(is.na(returns[c("turnover", "long", "short")])))
  expect_equal(
    path_returns(paths, .pred, period = "1 month")$return,
    as.double(tapply(1 + daily, substr(names(daily), 1, 7), prod)) - 1
  )
})

test_that("a holiday cannot be told from a sale, unless nothing is held over it", {
  rows <- data.frame(time = days(c(0:3, 0, 1, 3)), series = rep(c("a", "b"), 4:3), earned = 0.01)
  earn <- function(...) path_returns(frame_path(rows), earned, ...)
  expect_snapshot(refusal(earn(weights = 0.5, cost = 0.001)))
  expect_input_error(earn(weights = 0.5, cost = 0.001, period = "1 month"), "prices")
  expect_equal(earn(weights = 0.5)$return, c(0.01, 0.01, 0.005, 0.01))
  expect_true(all(is.na(earn(weights = 0.5)$turnover)))
  expect_equal(earn(weights = .series == "a", cost = 0.001)$long, rep(1, 4))
})

test_that("a portfolio earns the same on a shared date and at each market's own close", {
  set.seed(1)
  panel <- ragged_panel(4)
  panel$close <- new_york(paste(panel$date, "12:00")) + 3600 * match(panel$asset, letters)
  shared <- path_returns(timed_path(panel$date, panel$earned), .pred)
  paths <- timed_path(panel$close, panel$earned)
  own <- function(...) path_returns(paths, .pred, series = panel$asset[.row], period = "1 day", ...)
  expect_equal(own()$return, shared$return)
  expect_equal(own(weights = 1)$return, as.double(tapply(panel$earned, panel$date, sum)))
  expect_identical(nrow(path_returns(paths, .pred, series = FALSE)), nrow(panel))
  expect_snapshot({
    refusal(path_returns(paths, .pred))
    refusal(path_returns(paths, .pred, period = "1 day"))
    refusal(path_returns(paths, .pred, series = panel$asset[.row]))
  })
})

test_that("a market that closes later does not trade on an earlier one's next return", {
  # Both double and then halve, so there is nothing to gain by holding half the capital in each.
  rows <- expand.grid(series = c(6, 21), day = 1:2)
  rows$time <- as.POSIXct("2024-01-01", tz = "UTC") + 86400 * rows$day + 3600 * rows$series
  rows$earned <- c(1, 1, -0.5, -0.5)
  earn <- function(rows, period, ...) {
    path_returns(frame_path(rows), earned, weights = 0.5, period = period, ...)
  }
  expect_equal(earn(rows, "1 day")$return, c(1, -0.5))
  # Over the month, the early market rebalances when only its own gain has been made.
  expect_equal(earn(rows, "1 month")$return, 2 - 0.75 / 2 - 1 / 2 - 1)
  expect_false(anyNA(earn(rows, "1 month", cost = 0.001)$turnover))
})

test_that("different hours are told from holidays", {
  skip_on_cran()
  is_asked <- function(..., named = TRUE) {
    series <- rep(seq_len(...length()), lengths(list(...)))
    paths <- timed_path(c(...))
    outcome_of(path_returns(paths, .pred, series = if (named) series[.row])) == "refusal"
  }
  weekdays <- days(0:69)[0:69 %% 7 < 5]
  closes <- new_york(paste(weekdays + 35, "16:00"))
  hours <- function(from) rep(closes, each = 4) + 3600 * (from + 1:4)
  month_ends <- seq(days(31), by = "month", length.out = 24) - 1
  expect_false(is_asked(weekdays[-5], weekdays[-6], weekdays[c(4, 6)]))
  expect_false(is_asked(weekdays[1:50 %% 6 < 2], weekdays[1:50 %% 6 > 3]))
  expect_true(is_asked(1:9 * 10 + 1:9 %% 3, c(1:9 * 10 + 5, 96)))
  expect_false(is_asked(weekdays, days(0:69)))
  expect_false(is_asked(closes[-3], closes[-(9:11)]))
  expect_false(is_asked(hours(0), hours(0)[-7]))
  expect_false(is_asked(closes, closes, named = FALSE))
  expect_false(is_asked(month_ends, month_ends, named = FALSE))
  expect_true(is_asked(closes, replace(closes, 7, closes[7] - 3 * 3600)))
  expect_true(is_asked(closes, closes + 12 * 3600))
  expect_true(is_asked(hours(0), hours(-8)))
  expect_true(is_asked(weekdays, days(0:9 * 7)))
  expect_true(is_asked(month_ends, replace(month_ends, 5, month_ends[5] - 1)))
  expect_true(is_asked(month_ends, month_ends, month_ends - 1, named = FALSE))
  expect_true(is_asked(closes, closes, closes + 3600, closes + 3600, named = FALSE))
})

test_that("periods follow the calendar of every class of time", {
  sizes <- function(times, period) {
    returns <- path_returns(timed_path(times, 0.001), .pred, weights = 1, period = period)
    log1p(returns$return) / log1p(0.001)
  }
  hours <- new_york("2024-03-09 20:00") + 3600 * 0:29
  expect_equal(sizes(hours, "1 day"), c(4, 23, 3))
  expect_equal(sizes(hours[1:6] + 1800, "3 hours"), c(1, 3, 2))
  expect_equal(sizes(days(2:16), "1 week"), c(5, 7, 3))
  expect_equal(sizes(days(2:8), "3 days"), c(3, 3, 1))
  expect_equal(sizes(days(2:5), "48 hours"), c(2, 2))
  expect_equal(sizes(days(80:100), "1 quarter"), c(11, 10))
  expect_equal(sizes(days(c(0, 1, 5, 9, 30)), 2), c(2, 2, 1))
  expect_equal(sizes(1:8 / 10, I(0.3)), c(2, 3, 3))
  expect_equal(sizes(as.difftime(22:25, units = "hours"), "1 day"), c(2, 2))
  skip_without("zoo", "nanotime")
  expect_equal(sizes(zoo::as.yearmon(2020 + 10:14 / 12), "1 year"), c(2, 3))
  expect_equal(sizes(bit64::as.integer64(2)^60 + 0:5, I(4)), c(4, 2))
  expect_equal(sizes(nanotime::as.nanotime(hours[1]) + 3:8 * 100, "500 ns"), c(2, 4))
})

test_that("a model is a .config within the groups, and copies of a row are refused", {
  skip_on_cran()
  skip_without("dplyr")
  set.seed(1)
  one <- noise_paths(12, 2)
  both <- dplyr::bind_rows(b = one, a = dplyr::mutate(one, .pred = -.pred), .id = "side")
  returns <- path_returns(dplyr::group_by(both, side, path, time), .pred)
  expect_named(returns, c("side", ".config", "path", "time", ledger_columns))
  expect_equal(returns$return, c(-one$.pred, one$.pred))
  expect_identical(unique(model_names(returns)), c("a / m1", "a / m2", "b / m1", "b / m2"))
  expect_snapshot({
    refusal(path_returns(both, .pred))
    refusal(path_returns(both, .pred, series = FALSE))
    refusal(path_returns(both, .pred, series = .row %% 2))
    refusal(path_returns(both[c("path", "time", ".pred")], .pred))
    refusal(path_metrics(returns[-1]))
    refusal(path_returns(dplyr::group_by(one, return = 1), .pred))
  })
})

test_that("ruin ends a path, and what is unknown stays so", {
  earn <- function(values, ...) path_returns(one_path(values), .pred, ...)$
  return
  expect_equal(earn(c(-1.5, -3, 0.1, 0.1), period = 2), c(-1, 0))
  expect_equal(earn(c(0.1, NA, 0.1)), c(0.1, NA, 0.1))
  expect_equal(earn(c(0.1, 0.1, 0.1), weights = c(1, NA, 1)), c(0.1, NA, 0.1))
  panel <- path_returns(timed_path(days(c(0, 0, 1, 1))), .pred, weights = 2)
  expect_equal(panel$return, c(0.04, 0.04))
  expect_identical(panel$turnover, c(NA_real_, NA))
})

test_that("bad arguments are refused", {
  skip_on_cran()
  paths <- timed_path(days(c(0, 0, 1, 1)))
  expect_snapshot({
    refusal(path_returns(paths))
    refusal(path_returns(path_returns(paths, .pred), return))
    refusal(path_returns(paths[0, ], .pred))
    refusal(path_returns(paths, .pred > 0))
    refusal(path_returns(paths, .pred, cost = 0.001))
    refusal(path_returns(paths, .pred, weights = 1, cost = 0.001))
    refusal(path_returns(paths, .pred, cost = -1))
    refusal(path_returns(paths, .pred, weights = 1, cost = c(0, 5, NA, 0)))
    refusal(path_returns(paths, .pred, hold = 1))
    refusal(path_returns(paths, .pred, series = rep("{a}", 4)))
    refusal(path_returns(paths, .pred, series = c(1, 2, NA, 2)))
    refusal(path_returns(paths, .pred, series = TRUE))
    refusal(path_returns(paths, .pred, period = 0))
    refusal(path_returns(paths, .pred, period = "1 month 2 days"))
    refusal(path_returns(one_path(1:3 / 100), .pred, period = "1 day"))
    refusal(path_returns(replace(paths, "time", days(NA)), .pred))
  })
})

test_that("prices are refused, labels warn, and returns of stocks that move together pass", {
  skip_on_cran()
  stocks <- stock_panel()
  paths <- timed_path(stocks$date, 1)
  for (series in list(NULL, stocks$asset[paths$.row])) {
    score <- function(values, ...) path_metrics(paths, values[.row], series = series, ...)
    expect_no_warning(score(stocks$next_return))
    expect_warning(score(stocks$forward_return, period = "1 year"), "overlapping labels")
    expect_input_error(score(c(EuStockMarkets[61:1850, ]), weights = 0.25), "prices")
  }
  expect_warning(returns <- path_returns(paths, stocks$forward_return[.row]), "overlapping")
  expect_warning(path_metrics(returns), "overlapping", class = "purgefold_warning")
  expect_warning(backtest_summary(returns), "overlapping", class = "purgefold_warning")
})

test_that("expressions are worked out within the groups", {
  skip_without("dplyr")
  set.seed(1)
  panel <- ragged_panel()
  paths <- timed_path(panel$date, panel$earned, series = panel$asset)
  by_bar <- dplyr::group_by(paths, path, time)
  equal <- path_returns(paths, .pred)$
  return
  expect_equal(path_returns(by_bar, .pred, weights = 1 / dplyr::n())$return, equal)
  expect_equal(path_returns(by_bar, 2 * paths$.pred)$return, 2 * equal)
  expect_input_error(path_returns(by_bar, 2 * mistyped), "Cannot compute")
})

test_that("a group never reaches across models or paths, nor gives way to the whole table", {
  skip_without("dplyr")
  set.seed(1)
  paths <- noise_paths(12, 2)
  by_bar <- dplyr::group_by(paths, time)
  expect_equal(path_returns(by_bar, .pred, weights = 1 / dplyr::n())$return, paths$.pred)
  by_series <- dplyr::group_by(paths, asset = "a")
  lagged <- path_returns(by_series, .pred, weights = dplyr::lag(.pred, default = 0))
  expect_equal(lagged$return[lagged$time == 1], rep(0, 6))
  expect_input_error(
    path_returns(by_bar, .pred, weights = cut(.pred, quantile(.pred), labels = FALSE)),
    "in each group"
  )
})

test_that("a group of dates, or a column of row numbers, does not make each bar a model", {
  skip_without("dplyr")
  set.seed(1)
  panel <- ragged_panel(4)
  closes <- new_york(paste(panel$date, "18:00")) + 3600 * match(panel$asset, letters)
  for (times in list(panel$date, closes)) {
    paths <- timed_path(times, panel$earned, series = panel$asset)
    by_date <- dplyr::group_by(paths, date = panel$date[.row])
    returns <- path_returns(by_date, .pred, weights = 1 / dplyr::n(), period = "1 day")
    expect_named(returns, c("path", "time", ledger_columns))
    expect_equal(returns$return, as.double(tapply(panel$earned, panel$date, mean)))
  }
  by_month <- dplyr::group_by(returns, month = lubridate::floor_date(as.Date(time), "month"))
  expect_identical(nrow(path_metrics(by_month)), dplyr::n_groups(by_month))
  expect_input_error(path_metrics(cbind(X = seq_len(nrow(returns)), returns)), "model of its own")
})

test_that("bars that were filtered out are refused, and whole series and ends may go", {
  skip_on_cran()
  set.seed(1)
  panel <- ragged_panel(holidays = 0)
  named <- timed_path(panel$date, panel$earned, series = panel$asset)
  unnamed <- timed_path(panel$date, panel$earned)
  earn <- function(rows, ...) {
    path_returns(rows, .pred, weights = 0.2, series = panel$asset[.row], ...)
  }
  for (paths in list(named, unnamed)) {
    expect_input_error(earn(paths[as.POSIXlt(paths$time)$wday == 1, ]), "filtered out")
    expect_input_error(earn(paths[paths$time != days(30), ], period = "1 year"), "filtered out")
    screened <- paths[paths$.pred > 0 | panel$asset[paths$.row] == "a", ]
    expect_true(all(is.na(earn(screened)$turnover)))
    expect_input_error(earn(screened, cost = 0.001), "trades are not known")
    for (kept in list(panel$asset[paths$.row] != "b", paths$time > days(30))) {
      expect_false(anyNA(earn(paths[kept, ], cost = 0.001)$turnover))
    }
  }
  alone <- one_path(c(0.1, -0.1, 0.1))
  expect_snapshot(refusal(path_returns(alone[alone$.pred > 0, ], .pred)))
})

test_that("labels that overlap are refused as returns", {
  stocks <- stock_panel()
  folds <- purged_kfold(stocks, 2, prediction_times = date, horizon = 10, series = asset)
  paths <- backtest_paths(folds, lapply(sides(folds, "test"), function(rows) rows * 0 + 1))
  expect_snapshot(refusal(path_returns(paths, stocks$forward_return[.row] / 10)))
  expect_no_warning(path_returns(paths, stocks$next_return[.row]))

  skip_on_cran()
  skip_without("tune")
  fitted_paths <- function(horizon) {
    data <- transform(study_data(), y = y / 100)
    folds <- purged_kfold(data, 2, prediction_times = day, horizon = horizon)
    control <- tune::control_resamples(save_pred = TRUE)
    backtest_paths(tune::fit_resamples(linear_workflow(), folds, control = control))
  }
  overlapping <- fitted_paths(2)
  expect_input_error(path_returns(overlapping, y, weights = sign(.pred)), "holds the labels")
  expect_input_error(path_returns(overlapping, (.pred > 0) * -y), "holds the labels")
  expect_identical(nrow(path_returns(fitted_paths(1), y)), 160L)
})

test_that("a column and a variable that are both named as the cost are not confused", {
  paths <- one_path(c(0.1, 0.1))
  paths$cost <- 0.5
  cost <- 0.01
  expect_input_error(path_returns(paths, .pred, weights = 1, cost = cost), "could be the column")
  expect_equal(path_returns(paths, .pred, weights = 1, cost = .env$cost)$return[[1]], 0.09)
})

test_that("a position can be logical, and one of nothing needs no return", {
  returns <- path_returns(one_path(c(0.1, NA, 0.2)), .pred, weights = !is.na(.pred), cost = 0.01)
  # The holding has grown to 1.1, and the capital to 1.09, when it is sold.
  expect_equal(returns$return, c(0.09, -0.01 * 1.1 / 1.09, 0.19))
})

test_that("a period that the series take in turns warns", {
  set.seed(1)
  panel <- expand.grid(hour = c(6, 16, 21), date = days(0:69)[0:69 %% 7 < 5])
  closes <- as.POSIXct(paste0(panel$date, " ", panel$hour, ":00"), tz = "UTC")
  earn <- function(zone, period, ...) {
    paths <- timed_path(
      lubridate::with_tz(closes, zone),
      rnorm(150, sd = 0.01),
      series = panel$hour
    )
    path_returns(paths, .pred, period = period, ...)
  }
  expect_no_warning(earn("UTC", "1 day"))
  expect_warning(earn("UTC", "12 hours"), "share no series", class = "purgefold_warning")
  expect_warning(earn("Europe/Moscow", "1 day"), "share no series")
  expect_no_warning(earn("Europe/Moscow", "1 day", weights = 1 / 3))
})

test_that("base R takes paths and returns for plain data", {
  paths <- one_path(c(0.1, -0.1, 0.2))
  expect_equal(model.matrix(~ abs(.pred), paths)[, 2], abs(paths$.pred), ignore_attr = TRUE)
  expect_identical(dim(model.matrix(~ log(time), path_returns(paths, .pred))), c(3L, 2L))
})
