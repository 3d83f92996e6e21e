skip_without("dplyr")
lead <- dplyr::lead
lag <- dplyr::lag
raw <- raw_stocks(200)[1:3]

leaks_of <- function(audit) audit$column[audit$leakage_free %in% FALSE]

expect_reach <- function(audit, ...) {
  measured <- Map(c, audit$looks_ahead, audit$looks_back)
  expect_equal(stats::setNames(measured, audit$column), list(...))
}

test_that("any fixed window is measured exactly, with or without na.omit()", {
  skip_on_cran()
  skip_without("zoo")
  data <- untidy_stocks(150)[1:3]
  set.seed(1)
  for (then in c(identity, stats::na.omit)) {
    windows <- data.frame(ahead = c(0, 0, sample(12, 4)), back = sample(0:30, 6))
    make <- function(data) {
      data <- data[order(data$asset, data$date), ]
      data[paste0("w", 1:6)] <- Map(
        function(ahead, back, f) {
          roll <- function(x) {
            sums <- if (length(x) > ahead + back) f(x, ahead + back + 1)
            utils::head(c(rep(NA, back), sums, rep(NA, length(x))), length(x))
          }
          stats::ave(data$close, data$asset, FUN = roll)
        },
        windows$ahead,
        windows$back,
        c(zoo::rollmean, zoo::rollmax)
      )
      then(data)
    }
    audit <- audit_stocks(data, make)
    expect_equal(audit$looks_ahead, windows$ahead)
    expect_equal(audit$looks_back, windows$back)
    expect_equal(audit$leakage_free, windows$ahead == 0)
  }
})

test_that("a window longer than half the data is still a window", {
  audit <- audit_stocks(raw, by_asset(far = lead(close, 120), old = lag(close, 130)))
  expect_reach(audit, far = c(120, 0), old = c(0, 130))
})

test_that("na.omit() hides neither a value's leak nor a time's", {
  make <- by_asset(
    label = lead(close, 5),
    label_end = lead(date, 5),
    peek = lead(close),
    wait = as.numeric(lead(date) - date),
    past = lag(close),
    then = stats::na.omit
  )
  audit <- audit_stocks(raw, make, outcome = c("label", "label_end"))
  expect_equal(audit$looks_ahead, c(5, 5, 1, 1, 0))
  expect_equal(leaks_of(audit), c("peek", "wait"))
})

test_that("a signal that fires on one row is found, and followed to its true distance", {
  skip_on_cran()
  for (then in c(identity, stats::na.omit)) {
    for (row in c(7, 333, 790)) {
      data <- transform(
        raw,
        news = seq_along(close) == row,
        score = 1 + seq_along(close) %% 2 * close
      )
      data$score[row + 4] <- 1e5
      make <- by_asset(
        label = lead(close, 5),
        signal = (news & lead(score, 4) > 5e4) %in% TRUE,
        honest = news & close > 0,
        then = then
      )
      audit <- audit_stocks(data, make, outcome = "label")
      expect_equal(audit$looks_ahead, c(5, 4, 0))
    }
  }
})

test_that("a leak on one row that stands out nowhere is found", {
  data <- raw_stocks(600)[1:3]
  for (day in unique(data$date)[c(101, 347)]) {
    make <- by_asset(
      quiet = lag(close, 9) + dplyr::if_else(as.double(date) == day, change_of(lead(close)), 0),
      honest = close / lag(close, 15)
    )
    expect_equal(audit_stocks(data, make)$looks_ahead, c(1, 0))
  }
})

test_that("one repaired value is found", {
  data <- raw
  data$close[[123]] <- -999
  make <- by_asset(close = dplyr::if_else(close < 0, lead(close), close))
  expect_equal(leaks_of(audit_stocks(data, make)), "close")
  warm_up <- by_asset(change = vctrs::vec_fill_missing(change_of(close), "up"))
  expect_equal(leaks_of(audit_stocks(raw, warm_up)), "change")
})

test_that("rows that fill a hole are judged too", {
  fill <- function(direction) {
    function(data) {
      data <- data[data$asset == "DAX", ]
      all_days <- data.frame(asset = "DAX", date = seq(min(data$date), max(data$date), by = "day"))
      data <- dplyr::left_join(all_days, data, c("asset", "date"))
      transform(data, close = vctrs::vec_fill_missing(close, direction))
    }
  }
  expect_equal(audit_stocks(raw, fill("up"))$leakage_free, FALSE)
  expect_equal(audit_stocks(raw, fill("down"))$leakage_free, TRUE)
})

test_that("rows that the future selects are reported, but not those that lack a label", {
  skip_on_cran()
  data <- untidy_stocks(200)
  keeping <- function(...) {
    keep <- function(data) dplyr::filter(data, ..., .by = asset)
    make <- by_asset(label = lead(close, 5) / close - 1, then = keep)
    leaks_of(audit_stocks(data, make, outcome = "label"))
  }
  expect_equal(keeping(max(date) > as.Date("1992-06-01"), !is.na(label)), "(rows)")
  expect_equal(keeping(dplyr::n() > 150), "(rows)")
  expect_equal(keeping(abs(label) < 0.05), "(rows)")
  expect_equal(keeping(close > mean(close)), "(rows)")
  expect_equal(audit_stocks(data, function(x) x[x$close > mean(x$close), ])$column, "(rows)")
  expect_output(print(audit_stocks(data, function(x) x[x$close > 1010, ])), "no predictors")
  expect_equal(keeping(!is.na(label), !is.na(volume)), character())
  expect_equal(keeping(close > 1010, dplyr::row_number() > 20), character())
  expect_equal(keeping(!duplicated(format(date, "%Y%m"), fromLast = TRUE)), character())
})

test_that("random numbers are no leak and hide none, and the seed is left alone", {
  skip_on_cran()
  make <- by_asset(noise = stats::rnorm(dplyr::n()), noisy = lead(close, 2) + noise)
  seeded <- function(data) withr::with_seed(5, make(data))
  for (code in c(make, seeded)) {
    set.seed(9)
    before <- .Random.seed
    expect_equal(audit_stocks(raw, code)$looks_ahead, c(0, 2))
    expect_identical(.Random.seed, before)
  }
  withr::local_preserve_seed()
  rm(".Random.seed", envir = globalenv())
  sampled <- by_asset(past = lag(close), then = function(x) x[stats::runif(nrow(x)) < 0.5, ])
  expect_equal(audit_stocks(raw, sampled)$leakage_free, TRUE)
  expect_false(exists(".Random.seed", globalenv()))
  expect_equal(RNGkind()[[1]], "Mersenne-Twister")
})

test_that("code that edits its argument in place leaves the caller's data alone", {
  skip_without("data.table")
  make <- function(data) {
    data.table::setorderv(data, "date")
    data.table::set(data, NULL, "close", data$close - mean(data$close))
    data.table::set(data, NULL, "twice", 2 * nchar(data$asset))
  }
  table <- data.table::as.data.table(raw)
  expect_equal(audit_stocks(table, make)$leakage_free, c(FALSE, TRUE))
  expect_equal(as.data.frame(table), raw)
})

test_that("rows are traced without a series, by row number, and through converted times", {
  skip_on_cran()
  make <- by_asset(peek = lead(close, 2), past = lag(close, 3))
  expected <- list(peek = c(2, 0), past = c(0, 3))
  check <- function(audit) do.call(expect_reach, c(list(audit[audit$column != "date", ]), expected))
  check(audit_features(raw, make, prediction_times = date))
  check(audit_features(raw[1:200, ], make, prediction_times = .row))
  times <- raw$date
  check(audit_features(raw, make, prediction_times = times, series = asset))
  text <- transform(raw, date = format(date))
  check(audit_stocks(text, function(data) make(transform(data, date = as.Date(date)))))
  check(audit_stocks(raw, function(data) make(data)[c("date", "asset", "peek", "past")]))
  check(audit_stocks(dplyr::group_by(raw, asset), function(data) make(dplyr::ungroup(data))))
  skip_without("tsibble")
  check(audit_features(tsibble::as_tsibble(raw, asset, date), \(x) make(as.data.frame(x))))
})

test_that("the calendar in the raw data raises no false alarm", {
  data <- transform(raw, year = as.POSIXlt(date)$year, month = as.POSIXlt(date)$mon)
  make <- function(data) {
    data$period <- 12 * data$year + data$month
    means <- dplyr::summarise(data, before = mean(close), .by = c(asset, period))
    dplyr::left_join(data, transform(means, period = period + 1), c("asset", "period"))
  }
  expect_equal(audit_stocks(data, make)$leakage_free, c(TRUE, TRUE))
})

test_that("short series of visits are measured", {
  skip_on_cran()
  set.seed(1)
  visits <- data.frame(asset = rep(1:80, sample(2:7, 80, TRUE)))
  visits$date <- days(sample(2000, nrow(visits)))
  visits$close <- stats::rnorm(nrow(visits))
  make <- by_asset(after = lead(close), before = lag(close, 2), usual = mean(close))
  expect_reach(audit_stocks(visits, make), after = c(1, 0), before = c(0, 2), usual = c(Inf, Inf))
})

test_that("dropping each last visit for its label does not hide a filter on the number of visits", {
  skip_on_cran()
  skip_without("survival")
  visits <- with(survival::pbcseq, data.frame(asset = id, date = day, close = bili)[id <= 80, ])
  keeping <- function(least) {
    keep <- function(data) dplyr::filter(data, dplyr::n() >= least, !is.na(y), .by = asset)
    leaks_of(audit_stocks(visits, by_asset(y = lead(close), then = keep), outcome = "y"))
  }
  expect_equal(keeping(4), "(rows)")
  expect_equal(keeping(0), character())
})

test_that("the window of a signal that seldom fires is measured in full", {
  skip_on_cran()
  skip_without("zoo")
  make <- by_asset(breakout = close > lag(zoo::rollapplyr(close, 30, max, partial = TRUE)) + 10)
  expect_reach(audit_stocks(raw, make), breakout = c(0, 30))
})

test_that("a filter on the label leaves a verdict where the data opens with a gap", {
  data <- raw_stocks(200)
  data$volume[1:2] <- NA
  keep <- function(data) dplyr::filter(data, y > -0.5)
  make <- by_asset(y = lead(close, 5) / close - 1, past = lag(close), then = keep)
  expect_equal(audit_stocks(data, make, outcome = "y")$leakage_free, c(TRUE, TRUE))
})

test_that("columns of every kind are compared", {
  make <- by_asset(
    scaled = scale(close),
    band = cut(close, 3),
    side = factor(ifelse(close > 1050, "high", "low")),
    pair = cbind(close, lead(close)),
    listed = as.list(lag(close)),
    word = as.character(lead(close) > close)
  )
  expect_equal(leaks_of(audit_stocks(raw, make)), c("scaled", "band", "pair", "word"))
})

test_that("what cannot be judged is NA, with the reason", {
  outside <- stats::setNames(sin(1:200), format(unique(raw$date)))
  calls <- 0
  make <- by_asset(
    empty = NA,
    joined = unname(outside[format(date)]),
    clock = (calls <<- calls + 1)
  )
  audit <- audit_stocks(raw, make)
  expect_equal(audit$leakage_free, c(NA, NA, NA))
  expect_match(paste(audit$finding, collapse = " "), "no values.*outside `data`.*differs between")

  data <- transform(raw, y = sin(close))
  audit <- audit_stocks(data, by_asset(own = y > 0, old = lag(y), past = lag(close)), outcome = "y")
  expect_equal(audit$leakage_free, c(FALSE, NA, TRUE))
})

test_that("an error in make is never a pass", {
  error <- expect_input_error(audit_stocks(raw, function(data) stop("no {such} file")))
  expect_equal(conditionMessage(error$parent), "no {such} file")
  picky <- function(data) {
    if (nrow(data) < 800) {
      stop("too {few} rows")
    }
    by_asset(past = lag(close), peek = lead(close))(data)
  }
  expect_warning(audit <- audit_stocks(raw, picky), "too {few} rows", fixed = TRUE)
  expect_equal(audit$leakage_free, c(NA, FALSE))
  expect_match(audit$finding[[1]], "too {few} rows", fixed = TRUE)
})

test_that("a failure on the few rows of an early cut is printed, and other probes stand in", {
  make <- function(data) transform(data, mean = c(stats::filter(close, rep(0.02, 50), sides = 1)))
  expect_no_warning(audit <- audit_stocks(raw[1:200, ], make))
  expect_reach(audit, mean = c(0, 49))
  expect_output(print(audit), "Failed: .* on altered data")
})

test_that("make runs at most 100 times, and what that leaves unprobed does not pass", {
  skip_on_cran()
  data <- data.frame(date = 1:2000, asset = "a", close = sin(1:2000))
  runs <- 0
  make <- function(data) {
    runs <<- runs + 1
    rises <- (lead(data$close) > -2) %in% TRUE
    data[paste0("signal", 1:120)] <- lapply(1:120 * 16, function(day) data$date == day & rises)
    data
  }
  audit <- audit_stocks(data, make)
  expect_lte(runs, 100)
  expect_setequal(audit$leakage_free, c(FALSE, NA))
})

test_that("a usual audit takes at most 40 runs, and fewer give no false pass", {
  skip_on_cran()
  data <- raw_stocks(600)[1:3]
  day <- unique(data$date)[[347]]
  runs <- 0
  make <- by_asset(
    label = lead(close, 10) / close - 1,
    change = change_of(close),
    trend = close / lag(close, 20),
    momentum = close / lag(close, 60),
    level = close - mean(close),
    quiet = lag(close, 9) + dplyr::if_else(date == day, change_of(lead(close)), 0),
    then = function(data) {
      runs <<- runs + 1
      stats::na.omit(data)
    }
  )
  audit_stocks(data, function(x) make(x)[1:8], outcome = label)
  expect_lte(runs, 40)
  expect_equal(leaks_of(audit_stocks(data, make, outcome = label)), c("level", "quiet"))
  for (budget in c(10, 20, 30)) {
    runs <- 0
    audit <- audit_stocks(data, make, outcome = label, runs = budget)
    expect_lte(runs, budget)
    expect_false(any(audit$leakage_free[-1] %in% TRUE))
    expect_output(print(audit), "Leakage in.*No verdict on.*Coarse: +`runs` ran out")
  }
  expect_equal(audit$looks_ahead[1:2], c(10, 0))
})

test_that("outcomes are bare or quoted, and a series may take two columns", {
  data <- transform(raw, region = asset %in% c("DAX", "SMI"), size = asset %in% c("DAX", "CAC"))
  make <- by_asset(near = lead(close), far = lead(close, 3))
  names <- c("near", "far")
  audit <- function(...) audit_features(data, make, prediction_times = date, ...)
  expect_equal(audit(series = c(region, size), outcome = c(near, "far"))$is_outcome, c(TRUE, TRUE))
  expect_reach(audit(series = c(region, size), outcome = names), near = c(1, 0), far = c(3, 0))
})

test_that("a rank among the series that go on is a leak, but not one among all", {
  skip_on_cran()
  data <- untidy_stocks(200)[1:3]
  ranked <- function(data) dplyr::mutate(data, rank = rank(close), .by = date)
  labelled <- by_asset(y = lead(close, 5), then = stats::na.omit)
  expect_equal(leaks_of(audit_stocks(data, \(x) ranked(labelled(x)), outcome = y)), "rank")
  expect_equal(leaks_of(audit_stocks(data, \(x) labelled(ranked(x)), outcome = y)), character())
})

test_that("the look-back of a window is measured when few rows are returned", {
  make <- by_asset(old = lag(close, 99), then = function(x) x[as.double(x$date) %% 14 == 0, ])
  audit <- audit_stocks(raw_stocks(500)[1:3], make)
  expect_equal(audit$time_back, as.difftime(139, units = "days"))
  expect_equal(audit$looks_back, NA_real_)
})

test_that("bad input is refused with the way out", {
  make <- by_asset(past = lag(close))
  expect_snapshot({
    refusal(audit_stocks(raw, raw))
    refusal(audit_stocks(raw, identity))
    refusal(audit_stocks(raw, function(data) make(raw)))
    refusal(audit_stocks(raw, function(data) make(data)["past"]))
    refusal(audit_stocks(raw, function(data) rbind(data, data)))
    refusal(audit_stocks(raw, make, outcome = "lable"))
    refusal(audit_stocks(raw, make, outcome = label))
    refusal(audit_stocks(raw, make, runs = 5))
    refusal(audit_stocks(raw[1:2, ], make))
  })
})

test_that("the audit prints its verdict, examples and the spans to use", {
  make <- by_asset(
    label = lead(close, 5) / close - 1,
    past = lag(close, 20),
    high = cummax(close),
    peek = lead(close, 2),
    empty = NA
  )
  audit <- audit_stocks(raw, make, outcome = "label")
  expect_snapshot({
    audit
    audit[1:2, ]
    audit[1:2, 1:3]
  })
  skip_without("knitr", "ggplot2")
  audit$column[[4]] <- "<b>|"
  expect_match(knitr::knit_print(audit), "Leakage in 1 of 4 predictors.*&#60;b&#62;&#124;")
  bars <- ggplot2::layer_data(ggplot2::autoplot(audit), 2)
  expect_equal(bars$xmin, c(0, -20, -25, 0, 0))
  expect_equal(bars$xmax, c(5, 0, 0, 2, 0))
})
