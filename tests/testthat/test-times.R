set.seed(1)
offsets <- sample(c(0:199, sample(0:199, 100)))
label_days <- sample(0:6, 300, TRUE)

# Every splitter's rows, from one way of writing days.
rows_from <- function(as_time, span = function(count) paste(count, "days")) {
  labels <- list(
    300,
    prediction_times = as_time(offsets),
    evaluation_times = as_time(offsets + label_days)
  )
  lapply(
    list(
      do.call(purged_kfold, c(labels, list(purge = span(2), embargo = span(3)))),
      do.call(purged_kfold, c(labels[1:2], list(horizon = span(4), embargo = 2))),
      do.call(train_test_split, c(labels, list(test_size = span(30)))),
      do.call(walk_forward, c(labels, list(train = span(90), test = span(20))))
    ),
    both_of
  )
}

midnights <- function(x, zone = "UTC") as.POSIXct(format(days(x)), tz = zone)

test_that("every class of time gives the same folds, in any machine's time zone", {
  expected <- rows_from(identity, I)
  forms <- list(
    days,
    function(x) .Date(as.integer(days(x))),
    function(x) I(days(x)),
    midnights,
    function(x) midnights(x, "America/New_York"),
    function(x) midnights(x, ""),
    function(x) as.POSIXlt(midnights(x, "Europe/London")),
    function(x) format(days(x)),
    function(x) factor(days(x)),
    function(x) paste0(days(x), " "),
    function(x) paste(days(x), "00:00:00"),
    function(x) paste0(days(x), "T00:00"),
    function(x) paste0(days(x), "T00:00:00.000Z"),
    function(x) paste0(days(x), "T01:30:00+01:30"),
    function(x) as.difftime(x, units = "days"),
    function(x) as.difftime(24 * x, units = "hours")
  )
  for (zone in c("UTC", "Pacific/Auckland")) {
    withr::local_timezone(zone)
    for (form in forms) {
      expect_identical(rows_from(form), expected)
    }
  }
  expect_identical(rows_from(as.integer, I), expected)
  expect_identical(rows_from(stats::ts, I), expected)
  expect_identical(rows_from(function(x) x / 10 - 7, function(count) I(count / 10)), expected)
  expect_identical(rows_from(function(x) x + 2^52, I), expected)
})

test_that("the locale changes nothing", {
  expected <- rows_from(identity, I)
  withr::local_options(OutDec = ",")
  for (locale in c("C", "tr_TR.UTF-8", "de_DE.UTF-8")) {
    suppressWarnings(withr::local_locale(c(
      LC_COLLATE = locale,
      LC_CTYPE = locale,
      LC_TIME = locale
    )))
    in_minutes <- function(count) paste(1440 * count, "MIN")
    expect_identical(rows_from(function(x) paste(days(x), "00:00"), in_minutes), expected)
  }
})

test_that("nanotime is exact, before 1970 too", {
  skip_without("nanotime", "bit64")
  expected <- rows_from(identity, I)
  nanos <- function(x) nanotime::as.nanotime(bit64::as.integer64(x))
  expect_identical(rows_from(function(x) nanotime::as.nanotime(midnights(x))), expected)
  in_ns <- function(count) paste(count, "ns")
  expect_identical(rows_from(function(x) nanos(x - 100), in_ns), expected)
  expect_identical(rows_from(function(x) nanos(x + bit64::as.integer64(2)^61L), in_ns), expected)
  expect_identical(rows_from(nanos, nanotime::as.nanoduration), expected)
  expect_identical(rows_from(bit64::as.integer64, I), expected)

  start <- nanotime::as.nanotime("2024-01-31T10:00:00.000000007+00:00")
  expect_true(
    end_of(start, "1 month") == nanotime::as.nanotime("2024-02-29T10:00:00.000000007+00:00")
  )
  expect_input_error(end_of(start, "300 years"), "past the last time")
  expect_input_error(
    purged_kfold(5, purge = 0, prediction_times = nanos(c(1:4, NA))),
    "missing in 1 row: 5"
  )
  empty <- audit_splitter(list(train = integer(), test = 1), prediction_times = start, horizon = 1)
  expect_true(is.na(empty$train_time_envelope_start))
  expect_output(
    print(purged_kfold(9, 3, prediction_times = nanos(1e9 * 1:9), horizon = 2)),
    "about 2 seconds"
  )
})

test_that("months are compared as months", {
  skip_without("zoo", "tsibble")
  expected <- rows_from(identity, I)
  in_months <- function(count) paste(count, "months")
  expect_identical(rows_from(function(x) zoo::as.yearmon(2000 + x / 12), in_months), expected)
  expect_identical(rows_from(function(x) tsibble::yearmonth("2000 Jan") + x, in_months), expected)
  expect_equal(end_of(zoo::as.yearmon(2000), "1 quarter"), zoo::as.yearmon(2000.25))
  expect_input_error(end_of(zoo::as.yearmon(2000), "40 days"), "must be in months")
})

test_that("files give the same folds however they are read", {
  skip_without("readr", "data.table")
  expected <- rows_from(identity, I)
  expect_identical(end_of(data.table::as.IDate(days(0)), "36 hours"), days(1.5))
  file <- withr::local_tempfile(fileext = ".csv")
  readers <- list(
    utils::read.csv,
    data.table::fread,
    function(file) utils::read.csv(file, stringsAsFactors = TRUE),
    function(file) readr::read_csv(file, show_col_types = FALSE, progress = FALSE)
  )
  for (read in readers) {
    for (suffix in c("", " 00:00:00", "T00:00:00Z")) {
      through_file <- function(x) {
        utils::write.csv(data.frame(time = paste0(days(x), suffix), x), file, row.names = FALSE)
        read(file)$time
      }
      expect_identical(rows_from(through_file), expected)
    }
  }
})

test_that("date-times are compared in microseconds, and fractions within rounding", {
  bars <- function(times) {
    length(walk_forward(length(times), 1, 1, purge = 0, prediction_times = times)) + 1
  }
  expect_equal(bars(.POSIXct(1e6 + rep(1:100, each = 2) + c(0, 2e-7))), 100)
  expect_equal(bars(.POSIXct(1e6 + 1:200 * 1e-6)), 200)
  expect_equal(bars(c(0.7, 0.7 + 0.1, 0.8)), 2)
  expect_identical(apply_purge(1, 2, c(0.1, 0.3), c(0.1 + 0.2, 0.4)), 1L)
  expect_identical(apply_purge(1, 2, c(0.7, 0.8), c(0.7, 0.8), purge = I(0.1)), integer())
})

test_that("a bad time is found wherever it is", {
  for (row in c(1, 64, 65, 100, 128, 200)) {
    for (bad in c(NA, NaN, Inf, -Inf)) {
      times <- replace(as.double(1:200), row, bad)
      expect_input_error(apply_purge(1, 2, times, 2:201), paste0("prediction_times.*1 row: ", row))
      if (!identical(bad, Inf)) {
        expect_input_error(
          apply_purge(1, 2, 1:200, times),
          paste0("evaluation_times.*1 row: ", row)
        )
      }
    }
    expect_input_error(apply_purge(1, 2, replace(1:200, row, NA), 2:201), "missing")
    expect_input_error(
      apply_purge(1, 2, 1:200, replace(1:200, row, 0L)),
      paste0("before.*1 row: ", row)
    )
  }
})

test_that("bad times name the argument, the rows and the way out", {
  split <- function(starts, ends = NULL, ...) {
    purged_kfold(8, 2, purge = 0, prediction_times = starts, evaluation_times = ends, ...)
  }
  expect_snapshot({
    refusal(split(replace(days(1:8), c(2, 5), NA)))
    refusal(split(days(1:8), days(c(3:8, NA, NA))))
    refusal(split(c(1:7, Inf)))
    refusal(split(days(8:1), days(1:8)))
    refusal(split(days(1:7)))
    refusal(split(rep(TRUE, 8)))
    refusal(split(format(days(1:8), "%d/%m/%Y")))
    refusal(split(c("", format(days(2:8)))))
    refusal(split(paste0(days(1:8), c("T10:00:00", "T10:00:00Z"))))
    refusal(split(days(1:8), midnights(2:9)))
    refusal(split(midnights(1:8, "Asia/Tokyo"), paste(days(2:9), "10:00")))
    refusal(split(days(1:8), days(2:9), horizon = 1))
    refusal(split(NULL, days(2:9)))
  })
})
