skip_on_cran()
skip_without("dplyr")

verdicts_of <- function(audit) stats::setNames(audit$leakage_free, audit$column)

# Joins to each row of `x` the last row of `y` whose column `key` is no later than its date.
join_as_of <- function(x, y, key, name, value = "value") {
  y <- y[order(y[[key]]), ]
  y <- stats::setNames(y[c("asset", key, value)], c("asset", "key", name))
  by <- dplyr::join_by(asset, closest(date >= key))
  dplyr::select(dplyr::left_join(x, y, by, multiple = "last"), -key)
}

prices <- raw_stocks(500)[1:3]

quarters <- function(delay) {
  set.seed(1)
  filings <- expand.grid(asset = unique(prices$asset), period = min(prices$date) + 91 * 0:7)
  transform(filings, published = period + delay, value = stats::rnorm(32))
}

audit_filings <- function(filings, make) {
  known_at <- c(prices = "date", filings = "published")
  audit_stocks(list(prices = prices, filings = filings), make, known_at = known_at)
}

test_that("a filing joined by its period leaks, however little or seldom it is late", {
  make <- function(x) {
    x$prices |>
      join_as_of(x$filings, "period", "by_period") |>
      join_as_of(x$filings, "published", "by_publication") |>
      transform(yield = by_publication / close)
  }
  for (delay in list(45, 1, replace(numeric(32), 14, 3))) {
    for (then in c(identity, stats::na.omit)) {
      audit <- audit_filings(quarters(delay), function(x) then(make(x)))
      expected <- c(close = TRUE, by_period = FALSE, by_publication = TRUE, yield = TRUE)
      expect_equal(verdicts_of(audit)[names(expected)], expected)
    }
  }
})

test_that("a revised figure leaks unless each row gets the vintage of its time", {
  first <- quarters(20)
  make <- function(x) {
    vintages <- x$filings[order(x$filings$published), ]
    latest <- dplyr::mutate(vintages, value = dplyr::last(value), .by = c(asset, period))
    x$prices |>
      join_as_of(latest, "published", "final") |>
      join_as_of(vintages, "published", "real_time")
  }
  for (rows in list(1:32, 10)) {
    revised <- transform(first[rows, ], published = published + 10, value = value + 1)
    audit <- audit_filings(rbind(first, revised), make)
    expect_equal(verdicts_of(audit), c(close = TRUE, final = FALSE, real_time = TRUE))
  }
})

test_that("a lab result is known when it is reported, not when it is drawn", {
  set.seed(1)
  hours <- function(x) as.POSIXct("2024-03-01", tz = "Europe/Berlin") + 3600 * x
  admitted <- stats::runif(40, 0, 2000)
  rounds <- data.frame(
    asset = rep(1:40, each = 8),
    date = hours(rep(admitted, each = 8) + 12 * 1:8)
  )
  labs <- data.frame(asset = rep(1:40, 5), drawn = hours(admitted + stats::runif(200, 0, 96)))
  labs <- transform(labs, reported = drawn + 1800 * stats::runif(200), value = stats::rnorm(200))
  make <- function(x) {
    x$rounds |>
      join_as_of(x$labs, "drawn", "by_draw") |>
      join_as_of(x$labs, "reported", "by_report")
  }
  known_at <- c(rounds = "date", labs = "reported")
  audit <- audit_stocks(list(rounds = rounds, labs = labs), make, known_at = known_at)
  expect_equal(verdicts_of(audit), c(by_draw = FALSE, by_report = TRUE))
  expect_s3_class(audit$time_ahead, "difftime")
})

test_that("a current attribute leaks into the rows before its change", {
  firms <- data.frame(asset = unique(prices$asset), rating = c("A", "B", "C", "B"))
  firms$changed <- min(prices$date) + c(0, 0, 3, 0)
  make <- function(x) {
    joined <- dplyr::left_join(x$prices, x$firms, "asset")
    dplyr::transmute(joined, asset, date, now = rating, then = ifelse(changed <= date, rating, NA))
  }
  tables <- list(prices = prices, firms = firms)
  audit <- audit_stocks(tables, make, known_at = c(prices = "date", firms = "changed"))
  expect_equal(verdicts_of(audit), c(now = FALSE, then = TRUE))
  audit <- audit_stocks(tables, make, known_at = c(prices = "date"))
  expect_output(print(audit), "No leakage found.*Taken as fixed, and always known: `firms`")
})

test_that("snapshots of events are measured in time, from a list or from one frame", {
  events <- purchases()
  make <- function(events) {
    lifetime <- tapply(events$amount, factor(events$asset, 1:30), sum)
    transform(snapshots(events), lifetime = unname(lifetime[asset]))
  }
  for (audit in list(
    audit_stocks(events, make, outcome = churned),
    audit_stocks(
      list(a = events),
      function(x) make(x$a),
      outcome = churned,
      known_at = c(a = "date")
    )
  )) {
    expect_equal(verdicts_of(audit), c(spent = TRUE, churned = TRUE, lifetime = FALSE))
    expect_equal(audit$time_ahead, as.difftime(c(0, 90, Inf), units = "days"))
    expect_equal(as.double(audit$time_back), c(29, 0, Inf))
    expect_equal(audit$looks_ahead, rep(NA_real_, 3))
  }
})

test_that("a window is measured to the day, even where no event lies at its end", {
  months <- seq(days(91), by = "month", length.out = 14)
  events <- purchases(4)[c(TRUE, FALSE, FALSE), ]
  for (as_time in c(identity, format)) {
    make <- function(x) snapshots(transform(x, date = as.Date(date)), months)
    events$date <- as_time(events$date)
    audit <- audit_stocks(events, make, outcome = churned, known_at = "date")
    expect_equal(as.double(c(audit$time_back[[1]], audit$time_ahead[[2]])), c(29, 90))
  }
})

test_that("snapshots of customers who have yet to buy are a leak in the rows", {
  keeping <- function(keep) {
    make <- function(events) keep(snapshots(events), events)
    audit_stocks(purchases(), make, outcome = churned)$column
  }
  expect_contains(keeping(function(x, events) x[x$asset %in% events$asset, ]), "(rows)")
  known <- function(x, events) {
    first <- c(tapply(events$date, factor(events$asset, 1:30), min))
    x[which(first[x$asset] <= x$date & x$date + 90 <= max(events$date)), ]
  }
  expect_equal(keeping(known), c("spent", "churned"))
})

test_that("a bar of ticks leaks if it is stamped with its start", {
  set.seed(1)
  ticks <- data.frame(at = new_york("2024-03-04 09:30") + cumsum(stats::rexp(3000, 1 / 5)))
  ticks$price <- 100 + cumsum(stats::rnorm(3000, sd = 0.01))
  audit_bars <- function(stamp) {
    make <- function(ticks) {
      ticks$minute <- .POSIXct(60 * stamp(as.double(ticks$at) / 60), "America/New_York")
      bars <- dplyr::summarise(ticks, close = dplyr::last(price), .by = minute)
      transform(bars, gain = dplyr::lead(close, 5) - close)
    }
    audit_features(ticks, make, prediction_times = minute, known_at = "at", outcome = gain)
  }
  expect_equal(verdicts_of(audit_bars(floor)), c(close = FALSE, gain = TRUE))
  audit <- audit_bars(ceiling)
  expect_equal(verdicts_of(audit), c(close = TRUE, gain = TRUE))
  expect_equal(as.double(audit$time_ahead), c(0, 300), tolerance = 0.01)
})

test_that("a row for each origin and step leaks if it lags the target and not the origin", {
  audit <- audit_stocks(prices, origins_and_steps, outcome = c(y, target))
  expect_equal(
    verdicts_of(audit),
    c(target = TRUE, y = TRUE, before_target = FALSE, before_origin = TRUE)
  )
  expect_equal(audit$looks_ahead, c(4, 4, 3, 0))
})

test_that("a fate in a fixed table is an outcome", {
  skip_without("survival")
  study <- survival::pbcseq[survival::pbcseq$id <= 60, ]
  tables <- list(
    visits = with(study, data.frame(asset = id, date = day, bili)),
    patients = unique(with(study, data.frame(asset = id, futime, age)))
  )
  make <- function(x) {
    joined <- dplyr::left_join(x$visits, x$patients, "asset")
    dplyr::transmute(
      joined,
      asset,
      date,
      bili,
      age,
      soon = futime - date < 900,
      left = futime - date
    )
  }
  audit <- function(outcome) {
    audit_stocks(tables, make, known_at = c(visits = "date"), outcome = outcome)$leakage_free
  }
  expect_equal(audit("soon"), c(TRUE, TRUE, TRUE, NA))
  expect_equal(audit(c("soon", "futime")), c(TRUE, TRUE, TRUE, FALSE))
})

test_that("a table that is taken from outside the list does not pass", {
  filings <- quarters(45)
  audit <- audit_filings(filings, function(x) join_as_of(x$prices, filings, "period", "outside"))
  expect_equal(verdicts_of(audit), c(close = TRUE, outside = NA))
})

test_that("an xts is known by its index, alone or in a list", {
  skip_without("xts")
  series <- xts::xts(prices[1:500, "close", drop = FALSE], prices$date[1:500])
  make <- function(x) {
    x$past <- stats::lag(x$close, 3)
    x$peek <- stats::lag(x$close, -2)
    x
  }
  audit <- audit_features(series, make)
  expect_equal(cbind(audit$looks_ahead, audit$looks_back), rbind(c(0, 3), c(2, 0)))
  audit <- audit_features(list(a = series), function(x) make(x$a))
  expect_equal(verdicts_of(audit), c(close = TRUE, past = TRUE, peek = FALSE))
  expect_input_error(audit_features(series, function(x) unname(make(x))), "needs a name")
})

test_that("tables that cannot be placed in time are refused", {
  tables <- list(prices = prices, filings = quarters(45))
  make <- function(x) join_as_of(x$prices, x$filings, "published", "value")
  audit <- function(tables, known_at = c(prices = "date", filings = "published"), then = identity) {
    audit_stocks(tables, function(x) then(make(x)), known_at = known_at)
  }
  with_times <- function(times) {
    replace(tables, "filings", list(transform(tables[[2]], published = times)))
  }
  expect_snapshot({
    refusal(audit(tables, NULL))
    refusal(audit(unname(tables)))
    refusal(audit(tables, "date"))
    refusal(audit(tables, c(prices = when)))
    refusal(audit(tables, c(price = "date")))
    refusal(audit(tables, c(prices = "day")))
    refusal(audit(with_times(replace(tables$filings$published, 3, NA))))
    refusal(audit(with_times(as.POSIXct(tables$filings$published))))
    refusal(audit(tables, then = function(x) rbind(x, x[1, ])))
    refusal(audit(tables, then = function(x) stats::setNames(x, c("asset", "date", "close", ""))))
    refusal(audit(tables, then = function(x) replace(x, "date", list(replace(x$date, 9, NA)))))
    refusal(audit(tables, then = function(x) x[-2]))
  })
})
