# A panel of open, high, low and close, whose `id` says which row a placebo's values came from.
candles <- function(...) {
  data <- placebo_panel(...)
  n <- nrow(data)
  data$open <- data$close * exp(stats::rnorm(n, 0, 0.003))
  data$high <- pmax(data$open, data$close) * exp(pmax(stats::rnorm(n, 0, 0.003), 0))
  data$low <- pmin(data$open, data$close) * exp(-stats::rexp(n, 300))
  transform(data, id = seq_len(n), sector = letters[asset %% 3 + 1], hidden = 1)
}

candle_placebos <- function(data, times = 3) {
  seen_by_study(
    data,
    prediction_times = "day",
    series = "asset",
    prices = c("close", "open", "high", "low"),
    values = "id",
    fixed = "sector",
    times = times
  )
}

test_that("a placebo keeps each series' bars, first row and changes, and a high above its low", {
  set.seed(1)
  for (trial in 1:12) {
    data <- candles(60, sample(1:6, 1), life = sample(c(30, 60), 1), holes = sample(c(0, 0.2), 1))
    seen <- candle_placebos(data)
    expect_identical(seen[[1]], data[names(data) != "hidden"])
    is_first <- !duplicated(data$asset)
    prices <- c("close", "open", "high", "low")
    ratios <- function(x) unname(as.matrix(x[prices]) / c(NA, head(x$close, -1)))
    for (placebo in seen[-1]) {
      expect_identical(placebo[c("asset", "day", "sector")], data[c("asset", "day", "sector")])
      expect_identical(placebo[is_first, ], seen[[1]][is_first, ])
      expect_identical(sort(placebo$id), data$id)
      expect_identical(data$asset[placebo$id], data$asset)
      expect_gt(mean(placebo$id != data$id), 0.5)
      expect_equal(ratios(placebo)[!is_first, ], ratios(data)[placebo$id[!is_first], ])
      expect_true(with(placebo, all(high >= pmax(open, close), low <= pmin(open, close))))
    }
  }
})

test_that("series that share their bars move together, whatever the others lack", {
  set.seed(2)
  data <- candles(80, 5, life = 50, holes = 0.2)
  twin <- transform(data[data$asset == 2, ], asset = 9)
  data <- transform(rbind(data, twin), id = seq_along(id))
  for (placebo in candle_placebos(data, 10)[-1]) {
    from <- split(data$day[placebo$id], data$asset)
    expect_identical(from[["9"]], from[["2"]])
  }
})

test_that("a series that lacks a bar follows the order on", {
  set.seed(3)
  # Too few days to be split into groups. The first asset has them all, and so shows the order.
  days <- c(list(1:16), replicate(5, c(1L, sort(sample(2:16, 8))), simplify = FALSE))
  data <- data.frame(asset = rep(1:6, lengths(days)), day = unlist(days), id = 1:61)
  seen <- seen_by_study(data, prediction_times = day, series = asset, values = id, times = 19)
  for (placebo in seen[-1]) {
    from <- data$day[placebo$id]
    follow <- function(day, asset) {
      if (from[[day]] %in% days[[asset]]) from[[day]] else follow(from[[day]], asset)
    }
    expect_identical(from, mapply(follow, data$day, data$asset))
  }
})

test_that("every order of the bars is equally likely", {
  request <- rlang::quos(prediction_times = day, values = id, prices = NULL, fixed = NULL)
  plan <- plan_placebos(data.frame(day = 1:5, id = 1:5), request, NULL)
  orders <- table(vapply(
    1:4800,
    function(seed) sum(draw_sources(plan$moving, 5L, seed) * 6^(1:5)),
    1
  ))
  expect_length(orders, 24)
  expect_gt(stats::chisq.test(orders)$p.value, 0.001)
})

test_that("series that start at different times stay together", {
  set.seed(4)
  data <- candles(300, 3)
  data <- transform(data[data$day > c(0, 100, 200)[data$asset], ], id = seq_along(id))
  for (placebo in candle_placebos(data)[-1]) {
    sources_by_day <- tapply(data$day[placebo$id], data$day, function(days) length(unique(days)))
    # On days 101 and 201 an asset has its first row, which stays.
    expect_true(all(sources_by_day[-c(101, 201)] == 1))
  }
  expect_output(print(test_on_placebos(data, times = 19)), "within 3 groups")
})

test_that("the placebos of a ragged panel keep its common factor", {
  set.seed(5)
  data <- placebo_panel(600, 20, life = 150)
  market_variance <- function(x) sum(rowsum(return_between(x, -1, 0), x$day, na.rm = TRUE)^2)
  result <- test_on_placebos(data, market_variance, times = 19)
  expect_gt(result$placebo / result$estimate, 0.93)
})

test_that("the order of the rows and the class of the times do not change the placebos", {
  set.seed(6)
  data <- candles(90, 6, life = 50, holes = 0.1)
  placebo_of <- function(data) {
    set.seed(1)
    candle_placebos(data, 1)[[2]]
  }
  expected <- placebo_of(data)
  for (rows in list(order(data$day), rev(data$id), sample(data$id))) {
    expect_identical(placebo_of(data[rows, ]), expected[rows, ])
  }
  for (times in list(days(data$day), format(days(data$day)), new_york("2024-03-09") + data$day)) {
    expect_identical(placebo_of(transform(data, day = times))$close, expected$close)
  }
})

test_that("tied rows with no series are shuffled as rows", {
  set.seed(7)
  data <- data.frame(year = rep(1:5, each = 20), id = sample(100), age = rnorm(100))
  data$died <- factor(data$id %% 2)
  placebo <- seen_by_study(data, prediction_times = year, values = c(id, died), fixed = age)[[2]]
  expect_identical(placebo[c("year", "age")], data[c("year", "age")])
  expect_setequal(placebo$id, data$id)
  expect_identical(placebo$died, factor(placebo$id %% 2))
  expect_gt(length(unique(data$year[match(placebo$id[1:20], data$id)])), 1)
})

test_that("columns of any class move whole, and missing values move with their bars", {
  set.seed(8)
  data <- tibble::tibble(
    day = 1:30,
    close = ts(100L + sample(30)),
    id = 1:30,
    change = ts(c(NA, rnorm(29))),
    pair = cbind(1:30, 31:60),
    note = as.list(1:30)
  )
  data$high <- replace(c(data$close) + 1, 7, NA)
  placebo <- seen_by_study(
    data,
    prediction_times = day,
    prices = c(close, high),
    values = id:note
  )[[2]]
  expect_identical(lapply(placebo, attributes), lapply(data, attributes))
  expect_identical(c(placebo$change), data$change[placebo$id])
  expect_identical(placebo$pair, data$pair[placebo$id, ])
  expect_identical(unlist(placebo$note), placebo$id)
  expect_identical(placebo$id[is.na(placebo$high)], 7L)
})

test_that("a study that edits a data.table in place changes neither it nor later placebos", {
  skip_if_not_installed("data.table")
  set.seed(9)
  data <- data.table::data.table(placebo_walk(50), id = 1:50, kept = 2, key = "id")
  before <- data.table::copy(data)
  study <- function(x) {
    stopifnot(is.null(data.table::key(x)), x$kept == 2, x$day == 1:50, ncol(x) == 4)
    score <- following_study(x)
    data.table::set(x, 1L, names(x), list(0L, 0, 0L, 0))
    data.table::set(x, j = "new", value = 1)
    score
  }
  test_on_placebos(data, study, values = id, fixed = kept, times = 5)
  expect_identical(data, before)
})

test_that("a tsibble gives its times and series, and a grouped frame keeps its groups", {
  skip_on_cran()
  skip_without("tsibble", "dplyr")
  set.seed(10)
  data <- candles(40, 3)
  table <- tsibble::as_tsibble(data, key = "asset", index = "day")
  placebo <- seen_by_study(table, prices = close)[[2]]
  expect_s3_class(placebo, "tbl_ts")
  expect_named(placebo, c("asset", "day", "close"))
  grouped <- dplyr::group_by(data, sector)
  placebo <- seen_by_study(grouped, prediction_times = day, series = asset, prices = close)[[2]]
  expect_identical(dplyr::group_data(placebo), dplyr::group_data(grouped))
  expect_input_error(test_on_placebos(grouped, values = sector), "two roles")
})

test_that("a series may be named by two columns", {
  set.seed(11)
  data <- transform(candles(30, 4), market = asset %% 2, name = asset > 2)
  seen <- seen_by_study(data, prediction_times = day, series = c(market, name), values = id)
  expect_named(seen[[2]], c("day", "id", "market", "name"))
  expect_identical(data$asset[seen[[2]]$id], data$asset)
})

test_that("data that cannot be shuffled is refused with its cause", {
  set.seed(12)
  data <- placebo_walk(30)
  with_close <- function(value) transform(data, close = replace(close, 4, value))
  expect_input_error(test_on_placebos(with_close(NA)), "missing in 1 row: 4")
  expect_input_error(test_on_placebos(with_close(0)), "positive and finite")
  expect_input_error(test_on_placebos(with_close("a")), "must be numbers")
  expect_input_error(test_on_placebos(data[1:2, ]), "nothing to shuffle")
  expect_input_error(test_on_placebos(data[c(1:30, 9), ]), "needs `series`")
  expect_input_error(test_on_placebos(cbind(data, asset = 1)[c(1:30, 9), ]), "same time twice")
  expect_input_error(test_on_placebos(cbind(data, day = 1)), "distinct names|Cannot compute")
  expect_input_error(test_on_placebos(data, values = close), "two roles")
  expect_input_error(test_on_placebos(data, values = volume), "must name columns")
  expect_input_error(seen_by_study(data, prediction_times = day), "Name the columns")
  expect_input_error(seen_by_study(data, prices = close), "prediction_times")
})
