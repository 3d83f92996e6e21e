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
  empty <- audit_splitter(
    list(train = integer(), test = 1),
    prediction_times = start,
    horizon = 1,
    series = FALSE
  )
  expect_true(is.na(empty$train_time_envelope_start))
  expect_output(
    print(purged_kfold(9, 3, prediction_times = nanos(1e9 * 1:9), horizon = 2, series = FALSE)),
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
  skip_on_cran()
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

test_that("an open label reaches every later bar", {
  ends <- replace(1:200 + 1, c(70, 170), Inf)
  for (as_time in list(identity, .Date, function(x) .POSIXct(86400 * x, "America/New_York"))) {
    folds <- purged_kfold(
      200,
      4,
      prediction_times = as_time(1:200),
      evaluation_times = as_time(ends)
    )
    expected <- list(51:200, 1:50, c(1:69, 71:100, 151:200), c(1:69, 71:150))
    expect_identical(sides(folds, "train"), expected)
    expect_identical(as.double(audit_splitter(folds)$test_time_envelope_end[[2]]), Inf)
  }
  text <- c(format(days(2:6)), "Inf")[c(1, 6, 2:5)]
  fold <- train_test_split(
    6,
    1,
    "1 month",
    prediction_times = days(c(1, 1:4, 50)),
    evaluation_times = replace(text, 6, "Inf")
  )
  expect_identical(fold$train, c(1L, 3:5))
})

test_that("ordinary text is read, and anything else is refused", {
  read <- function(text) format(end_of(text, 0), "%Y-%m-%d %H:%M")
  expect_identical(read("2020/01/31"), "2020-01-31 00:00")
  expect_identical(read("2020-02"), "2020-02-01 00:00")
  expect_identical(read("2020-01-31 10:30:00 UTC"), "2020-01-31 10:30")
  expect_identical(read("2020/01/31 10:30"), "2020-01-31 10:30")
  for (text in c(
    "2024-W05-3",
    "2024-Q1",
    "2024-Jan-05",
    "2024-123",
    "01/02/03",
    "2024-01-31 10:00 EST"
  )) {
    expect_input_error(read(text), "not ISO 8601")
  }
})

test_that("clock's times keep their fractions of a second and their zone", {
  skip_without("clock")
  expected <- rows_from(identity, I)
  expect_identical(rows_from(function(x) clock::as_naive_time(days(x))), expected)
  expect_identical(rows_from(function(x) clock::as_year_month_day(days(x))), expected)
  expect_identical(
    rows_from(function(x) clock::as_zoned_time(midnights(x, "Europe/London"))),
    expected
  )
  millis <- function(x) {
    clock::as_sys_time(clock::duration_milliseconds(x) + clock::duration_days(20000))
  }
  expect_identical(rows_from(millis, function(count) paste(count, "ms")), expected)
})

test_that("a ts brings its times", {
  expect_identical(train_test_split(AirPassengers, "2 years", horizon = 3)$train, 1:118)
  expect_identical(train_test_split(AirPassengers, test_start = 1960, horizon = 1)$test, 133:144)
  expect_identical(train_test_split(Nile, test_start = 1969, horizon = 1)$test, 99:100)
  expect_identical(purged_kfold(EuStockMarkets, 2, horizon = 5)[[2]]$train, 1:926)
})

test_that("64-bit times of any sign or class are judged by their values", {
  skip_without("nanotime", "bit64")
  times <- bit64::as.integer64(-(100:1))
  folds <- purged_kfold(100, 4, prediction_times = times, horizon = I(5))
  audit <- audit_splitter(folds, prediction_times = times * 10L)
  expect_identical(audit$final_train_size, lengths(sides(folds, "train")))
  folds <- purged_kfold(24, 2, prediction_times = nanotime::as.nanoduration(0:23), horizon = 3)
  expect_true(all(
    audit_splitter(folds)$test_time_envelope_start == nanotime::as.nanoduration(c(0, 12))
  ))
})

test_that("numbers that read as dates have no unit of their own", {
  split <- function(times, ...) length(purged_kfold(40, 2, prediction_times = times, ...))
  expect_input_error(split(as.integer(format(days(-9:30), "%Y%m%d")), horizon = I(7)), "yyyymmdd")
  expect_input_error(split(100 * (2000 + 0:39 %/% 12) + 0:39 %% 12 + 1, purge = I(2)), "yyyymm")
  expect_identical(split(20240100 + 1:40, horizon = I(7)), 2L)
  expect_identical(split(1980 + 1:40, horizon = I(7)), 2L)
})

test_that("rows come into the same order with few distinct times as with many", {
  set.seed(1)
  for (distinct in c(3, 900, 1e5)) {
    times <- sample(distinct, 2e4, TRUE) - distinct / 2
    labels <- build_timeline(2e4, read_times(times, "times", NULL), call = NULL)$labels
    expect_equal(labels[c("start", "order")], list(start = sort(times), order = order(times)))
  }
})

test_that("times are kept as integers only if that loses nothing", {
  whole <- c(-2^31 + 1, -1, 0, 1:200, 2^31 - 1)
  expect_identical(own_times(whole, "numbers"), as.integer(whole))
  for (odd in c(0.5, 1e-300, 2^31, -2^31, 2^52, 2^60, Inf, NA, NaN)) {
    for (times in list(c(odd, whole), c(whole, odd), c(whole, 1, odd))) {
      expect_identical(own_times(times, "numbers"), times)
      expect_identical(own_times(times, "numbers", rev(seq_along(times))), rev(times))
    }
  }
})
