tested <- function(times, ...) {
  folds <- walk_forward(length(times), ..., purge = 0, prediction_times = times)
  vapply(sides(folds, "test"), function(rows) toString(format(range(times[rows]))), "")
}

business_days <- function(from, to, holidays = character()) {
  all <- seq(as.Date(from), as.Date(to), by = "day")
  all[as.POSIXlt(all)$wday %in% 1:5 & !format(all) %in% holidays]
}

month_starts <- seq(as.Date("2019-01-01"), by = "month", length.out = 55)

test_that("a timed window that the data's end cuts short is dropped, unless partial", {
  expect_identical(tested(days(0:89), "1 month", "1 month"), "2024-02-01, 2024-02-29")
  expect_length(tested(days(0:89), "1 month", "1 month", partial = TRUE), 2)
  expect_length(tested(days(0:90), "1 month", "1 month"), 2)
  expect_identical(tested(days(0:89), "1 week", "1 month", n_splits = 1), "2024-02-01, 2024-02-29")
  expect_identical(tested(0:10, I(4), I(3)), c("4, 6", "7, 9"))
  expect_identical(tested(0:100, I(4), I(30), I(1), n_splits = 1), " 71, 100")
  expect_length(tested(month_starts[1:54], "3 years", "12 months", "1 month"), 7)
})

test_that("a night, a weekend or a holiday at either end costs no window", {
  holidays <- c("2024-01-01", "2024-01-15", "2024-02-19", "2024-03-29")
  quarter <- business_days("2024-01-01", "2024-03-31", holidays)
  expect_identical(
    tested(quarter, "1 month", "1 month"),
    c("2024-02-01, 2024-02-29", "2024-03-01, 2024-03-28")
  )
  expect_length(tested(quarter[quarter < "2024-03-27"], "1 month", "1 month"), 1)

  minutes <- new_york(paste(rep(business_days("2024-03-04", "2024-03-22"), each = 390), "09:30")) +
    60 * 0:389
  expect_length(tested(minutes, "1 week", "1 week"), 2)
  expect_length(tested(minutes, "1 day", "1 day", window = "expanding"), 14)
  expect_length(tested(utils::head(minutes, -200), "1 day", "1 day", window = "expanding"), 13)
})

test_that("a long halt is not an ordinary gap", {
  times <- days(c(0:149, 190:350))
  expect_identical(utils::tail(tested(times, "10 months", "1 month"), 1), "2024-11-01, 2024-11-30")
})

test_that("on month ends, months count whole", {
  last_days <- month_starts[-1] - 1
  trading <- last_days - c(2, 0, 0, 0, 0, 0, 1)[as.POSIXlt(last_days)$wday + 1]
  for (times in list(last_days, trading, new_york(paste(trading, "16:00")))) {
    for (n in 48:54) {
      split <- function(f, ...) both_of(f(n, ..., prediction_times = times[1:n], series = FALSE))
      expect_identical(
        split(train_test_split, "6 months", horizon = "2 months"),
        split(train_test_split, 6, horizon = 2)
      )
    }
    expect_identical(split(purged_kfold, 5, "1 month", "1 quarter"), split(purged_kfold, 5, 1, 3))
    expect_identical(
      split(walk_forward, "3 years", "1 quarter", horizon = 1),
      split(walk_forward, 36, 3, horizon = 1)
    )
    expect_identical(
      split(walk_forward, "1 year", "1 month", test_start = times[[14]], horizon = 1),
      split(walk_forward, 12, 1, test_start = times[[14]], horizon = 1)
    )
  }
})

test_that("test_start is where the first test set starts, in any class", {
  evenings <- new_york(paste(days(0:9), "22:00"))
  first <- function(times, start) {
    train_test_split(10, gap = 0, test_start = start, prediction_times = times)$test[[1]]
  }
  for (start in list(days(7), "2024/01/08", new_york("2024-01-08"))) {
    expect_identical(c(first(evenings, start), first(days(0:9), start)), c(8L, 8L))
  }
  expect_identical(first(2005:2014, 2012), 8L)
  expect_identical(first(NULL, 8), 8L)
  expect_identical(
    tested(days(0:40), "1 week", "2 weeks", test_start = days(9)),
    c("2024-01-10, 2024-01-23", "2024-01-24, 2024-02-06")
  )
  expect_identical(
    tested(1:40, test = 5, window = "expanding", n_splits = 2, test_start = 11),
    c("11, 15", "16, 20")
  )
  expect_input_error(tested(1:40, 5, 5, test_start = 41), "both sides")
  expect_input_error(train_test_split(10, 2, test_start = 5), "one of")
})

test_that("a counted train goes with a timed test, and the other way round", {
  times <- business_days("2024-01-01", "2024-04-30")
  folds <- walk_forward(length(times), 23, "1 month", horizon = 1, prediction_times = times)
  expect_identical(
    both_of(folds),
    list(train = list(1:23, 22:44, 43:65), test = list(24:44, 45:65, 66:87))
  )
  folds <- walk_forward(20, "1 week", 10, horizon = 1, prediction_times = times[1:20])
  expect_identical(both_of(folds), list(train = list(1:5), test = list(6:15)))
})

test_that("an empty test set keeps its gap", {
  expect_identical(train_test_split(20, 0, gap = 3)$train, 1:17)
  expect_identical(train_test_split(20, 0, "1 week", prediction_times = days(1:20))$train, 1:13)
})

test_that("a window of monthly or quarterly bars that lacks its last one is dropped", {
  last_days <- month_starts[-1] - 1
  for (times in list(last_days[1:48], month_starts[1:48], last_days[1:16 * 3])) {
    expect_length(tested(times, "2 years", "1 year"), 2)
    expect_length(tested(utils::head(times, -1), "2 years", "1 year"), 1)
  }
})

test_that("a holiday at an end costs no window, even if the data has no other", {
  expect_length(tested(business_days("2021-01-04", "2023-12-29"), "1 year", "1 year"), 2)
  expect_length(tested(business_days("2021-01-06", "2023-12-29"), "1 year", "1 year"), 1)
  expect_length(tested(business_days("2021-01-04", "2023-12-27"), "1 year", "1 year"), 1)
})

test_that("six months of any monthly bars are six months", {
  all <- business_days("2019-01-01", "2023-06-30")
  firsts <- all[!duplicated(format(all, "%Y%m"))]
  months_tested <- function(times) {
    test <- train_test_split(length(times), "6 months", 0, prediction_times = times)$test
    length(unique(format(times[test], "%Y%m")))
  }
  expect_identical(unique(vapply(8:54, function(n) months_tested(firsts[1:n]), 1L)), 6L)
  lasts <- all[!duplicated(format(all, "%Y%m"), fromLast = TRUE)]
  expect_identical(months_tested(c(lasts, month_starts[-1] - 1)), 6L)
  after <- tested(
    lasts,
    test = "1 month",
    window = "expanding",
    test_start = "2022-04-30",
    n_splits = 4
  )
  expect_identical(substr(after, 1, 10), format(lasts[41:44]))
  expect_identical(substr(after, 13, 22), format(lasts[41:44]))
})
