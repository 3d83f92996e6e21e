test_that("calendar days follow the clock, and elapsed hours do not", {
  expect_equal(end_of(new_york("2024-03-09 16:00"), "1 day"), new_york("2024-03-10 16:00"))
  expect_equal(end_of(new_york("2024-03-09 16:00"), "24 h"), new_york("2024-03-10 17:00"))
  expect_equal(end_of(new_york("2024-03-09 16:00"), "1 day 1 h"), new_york("2024-03-10 17:00"))
})

test_that("a skipped time moves to the gap's end, and a repeated one takes the later", {
  expect_equal(end_of(new_york("2024-03-09 02:30"), "1 day"), new_york("2024-03-10 03:00"))
  expect_equal(end_of(new_york("2024-11-02 01:30"), "1 day"), new_york("2024-11-03 02:00") - 1800)
})

test_that("a month does not overflow", {
  expect_identical(end_of(as.Date("2024-01-31"), "1 month"), as.Date("2024-02-29"))
})

test_that("calendar spans are added row by row", {
  # 30 January 23:00 ends later than 31 January 01:00, so the latest label is not the last.
  add_month <- function(seconds) {
    as.double(lubridate::add_with_rollback(.POSIXct(pmin(seconds, 4e9), "UTC"), months(1)))
  }
  for (seed in 1:12) {
    set.seed(seed)
    starts <- as.POSIXct("2023-12-20", tz = "UTC") + 3600 * sample(6 * 0:700, 350, TRUE)
    ends <- starts + 3600 * sample(c(0, 0, 5, 30), 350, TRUE)
    test <- which(
      abs(starts - as.POSIXct("2024-01-30", tz = "UTC")) < as.difftime(pick(2, 20), units = "days")
    )
    from <- pick("purge", "test")
    purge <- pick("1 month", "1 month", 3)
    embargo <- pick("1 month", "30 hours")
    rules <- oracle(
      as.double(starts),
      as.double(ends),
      if (is.numeric(purge)) purge else 0,
      embargo_from = from,
      purged_ends = if (is.numeric(purge)) as.double(ends) else add_month(as.double(ends)),
      add_embargo = if (embargo == "1 month") add_month else function(time) time + 30 * 3600
    )
    train <- train_of(
      test,
      350,
      prediction_times = starts,
      evaluation_times = ends,
      purge = purge,
      embargo = embargo,
      embargo_from = from
    )
    expect_identical(train, oracle_train(rules, 1:350, test))
  }
})

test_that("each distinct time is converted once, and days in UTC not at all", {
  converted <- 0
  add <- add_calendar
  local_mocked_bindings(add_calendar = function(instants, ...) {
    converted <<- converted + length(instants)
    add(instants, ...)
  })
  purged_kfold(400, prediction_times = rep(.POSIXct(86400 * 1:100, "UTC"), 4), horizon = "1 week")
  purged_kfold(400, prediction_times = rep(days(1:100), 4), horizon = "2 days", embargo = "1 week")
  expect_equal(converted, 0)
  purged_kfold(400, prediction_times = rep(new_york(format(days(1:100))), 4), horizon = "1 week")
  expect_equal(converted, 100)
})

test_that("real flights, with ties, missing ends and clock changes, agree with the oracle", {
  skip_on_cran()
  skip_without("nycflights13")
  flights <- as.data.frame(nycflights13::flights)
  flights$landing <- flights$time_hour + 60 * flights$air_time
  split <- function(data, ...) {
    purged_kfold(data, ..., prediction_times = time_hour, evaluation_times = landing)
  }
  expect_input_error(split(flights), "missing in 9,430 rows")
  flights <- flights[!is.na(flights$landing), ]
  expect_true(all(audit_splitter(split(flights, embargo = "1 day"))$embargo_respected))

  spring <- flights[flights$month == 3 & flights$day %in% 7:12 & flights$carrier == "AA", ]
  next_day <- function(seconds) {
    fields <- as.POSIXlt(.POSIXct(seconds, "America/New_York"))
    fields$mday <- fields$mday + 1L
    fields$isdst[] <- -1L
    fields$gmtoff <- NULL
    as.double(as.POSIXct(fields))
  }
  rules <- oracle(as.double(spring$time_hour), as.double(spring$landing), add_embargo = next_day)
  folds <- split(spring, 4, embargo = "1 day")
  expected <- lapply(sides(folds, "test"), function(test) {
    oracle_train(rules, seq_len(nrow(spring)), test)
  })
  expect_identical(sides(folds, "train"), expected)
})

test_that("an unknown time zone is named", {
  times <- .POSIXct(1:10, "Nowhere/Land")
  expect_input_error(purged_kfold(10, prediction_times = times, horizon = "1 day"), "time zone")
})

test_that("a long column gets the library's own answer for every row", {
  set.seed(1)
  for (zone in c("America/New_York", "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia")) {
    times <- as.POSIXct("2011-01-01", tz = zone) + c(sample(4e7, 3e4) + 0.25, 900 * 0:4e4, 5e8)
    type <- read_times(times, "times", NULL)$type
    for (span in lapply(c("1 day", "364 days", "1 month 2 h"), parse_span, "span", NULL)) {
      expected <- timechange::time_add(
        times,
        month = span$months,
        day = span$days,
        roll_dst = c("boundary", "post")
      )
      shifted <- shift_column(c(as.double(times), Inf), span, type, NULL)
      expect_identical(shifted, c(as.double(expected) + span$seconds, Inf))
    }
  }
  dates <- days(sample(400, 5000, TRUE))
  shifted <- shift_column(
    dates,
    parse_span("1 month", "span", NULL),
    read_times(dates, "", NULL)$type,
    NULL
  )
  expect_identical(.Date(shifted), lubridate::add_with_rollback(dates, months(1)))
})
