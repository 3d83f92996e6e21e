test_that("every spelling of a span gives the same folds", {
  times <- as.POSIXct("2024-01-01", tz = "UTC") + 3600 * 0:299
  train <- function(span) {
    train_of(100:110, 300, prediction_times = times, horizon = span, purge = span, embargo = span)
  }
  expected <- oracle_train(oracle(0:299, 0:299 + 48, I(48), I(48)), 1:300, 100:110)
  spellings <- list(
    "2 days",
    "2D",
    "2d",
    " 2 DAYS ",
    "2 Day",
    "48 hours",
    "48H",
    "2880 min",
    "2880 MINUTES",
    "172800 s",
    "172800000 ms",
    "1 day 24 h",
    "1d24h",
    as.difftime(2, units = "days"),
    as.difftime(48, units = "hours"),
    lubridate::days(2),
    lubridate::hours(48),
    lubridate::ddays(2)
  )
  for (span in spellings) {
    expect_identical(train(span), expected)
  }
})

test_that("months have many spellings too", {
  for (span in list(
    "1 year",
    "1Y",
    "12 months",
    "4 quarters",
    "4q",
    lubridate::years(1),
    months(12)
  )) {
    expect_identical(end_of(days(59), span), as.Date("2025-02-28"))
  }
  expect_identical(end_of(days(0), "0.5 years"), as.Date("2024-07-01"))
  expect_identical(end_of(days(0), "2 Weeks"), days(14))
})

test_that("a share is rounded down, but not by floating point", {
  expect_identical(train_of(1, 100, purge = 0.29), 31:100)
  expect_identical(train_of(1, 100, purge = 0.299), 31:100)
})

test_that("spans at the integer limits do not overflow", {
  for (span in list(2^31 - 1, 2^31, 2^53, 1e300)) {
    expect_identical(train_of(4:5, 10, embargo = span, purge = 0), 1:3)
    expect_input_error(train_test_split(10, 2, gap = span, horizon = span), "No training rows")
    expect_input_error(walk_forward(10, span, 1), "No test window")
    expect_length(walk_forward(10, 5, 1, step = span), 1)
  }
  times <- new_york("2024-01-01") + 1:10
  forever <- "99999999999999999999 hours"
  expect_identical(train_of(4:5, 10, prediction_times = times, purge = 0, embargo = forever), 1:3)
  expect_identical(train_of(4:5, 10, prediction_times = 1:10, purge = 0, embargo = I(1e308)), 1:3)
})

test_that("what is not a span says what to write", {
  split <- function(span, times = days(1:20)) {
    purged_kfold(20, purge = span, prediction_times = times)
  }
  expect_snapshot({
    refusal(split(-1))
    refusal(split(NA))
    refusal(split(1:2))
    refusal(split(2.5))
    refusal(split("5"))
    refusal(split("1m"))
    refusal(split("-2 days"))
    refusal(split("{2} fortnights"))
    refusal(split("1.5 days"))
    refusal(split("20000 years"))
    refusal(split(as.difftime(-1, units = "days")))
    refusal(split(I(2)))
    refusal(split("2 days", 1:20))
    refusal(split("2 days", NULL))
    refusal(split("1 ns", new_york("2024-01-01") + 1:20))
    refusal(split("1 month", as.difftime(1:20, units = "days")))
    refusal(purged_kfold(20, horizon = 0.1))
    refusal(purged_kfold(20, horizon = "12 hours", prediction_times = days(1:20)))
  })
})

test_that("a share of no bars warns", {
  expect_snapshot(folds <- purged_kfold(20, purge = 0.01, embargo = 0.02))
  expect_identical(both_of(folds), both_of(purged_kfold(20)))
})

test_that("a span that the times cannot hold is refused", {
  skip_without("bit64")
  ticks <- bit64::as.integer64(1:10)
  late <- new_york("2024-01-01") + 8.9e12 + 1:10
  expect_snapshot({
    refusal(purged_kfold(10, 2, prediction_times = ticks, horizon = I(2.5)))
    refusal(purged_kfold(10, 2, prediction_times = late, horizon = "5000 years"))
  })
})
