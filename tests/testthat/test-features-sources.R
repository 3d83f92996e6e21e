skip_on_cran()
skip_without("dplyr", "survival")
visits <- survival::pbcseq[survival::pbcseq$id <= 60, ]
visits <- with(visits, data.frame(asset = id, date = day, futime, status, sex, bili))

test_that("a predictor made from the same columns as a ready-made label does not pass", {
  make <- by_asset(
    died = status == 2 & futime - date < 365,
    left = futime - date,
    change = bili - dplyr::lag(bili),
    fate = dplyr::lag(status)
  )
  audit <- audit_stocks(visits, make, outcome = "died")
  expect_equal(audit$leakage_free, c(TRUE, NA, TRUE, NA))
  expect_match(audit$finding[[2]], "`futime`, `status`")
  expect_output(print(audit), "Horizon: +not measured")
  audit <- audit_stocks(visits, make, outcome = c("died", "futime", "status"))
  expect_equal(audit$leakage_free, c(TRUE, FALSE, TRUE, NA))
})

test_that("nor does one made from a date of death, or from its being missing", {
  data <- with(visits, data.frame(asset, date = days(date), bili, death = days(futime)))
  data$death[visits$status != 2] <- NA
  make <- by_asset(
    died = (death < date + 365) %in% TRUE,
    left = as.numeric(death - date),
    survives = is.na(death),
    level = log(bili)
  )
  expect_equal(audit_stocks(data, make, outcome = "died")$leakage_free, c(TRUE, NA, NA, TRUE))
  audit <- audit_stocks(data, make, outcome = c("died", "death"))
  expect_false(any(audit$leakage_free[2:3] %in% TRUE))
})

test_that("rows kept for the value of a ready-made outcome are reported, but not for having one", {
  visits$futime[visits$asset == 3] <- NA
  keeping <- function(...) {
    make <- by_asset(level = log(bili), then = function(data) dplyr::filter(data, ...))
    audit_stocks(visits, make, outcome = "futime")$finding
  }
  expect_match(keeping(futime > 1000)[[2]], "dropped, but kept with another outcome")
  expect_equal(keeping(!is.na(futime), bili > 0.6), NA_character_)
})

test_that("noise does not hide an encoding of each patient's fate", {
  make <- function(data) {
    transform(
      data,
      encoded = stats::ave(status, sex) + stats::rnorm(nrow(data)),
      jittered = bili + stats::rnorm(nrow(data))
    )
  }
  expect_equal(audit_stocks(visits, make)$leakage_free, c(NA, TRUE))
})

test_that("a table joined by a number for the year or month does not pass", {
  data <- raw_stocks(400)[1:3]
  data$year <- as.integer(format(data$date, "%Y"))
  data$month <- as.integer(format(data$date, "%Y%m"))
  yearly <- c(tapply(data$close, data$year, mean))
  monthly <- c(tapply(data$close, data$month, mean))
  make <- by_asset(
    by_year = unname(yearly[as.character(year)]),
    by_month = unname(monthly[as.character(month)]),
    season = month %% 100
  )
  expect_equal(audit_stocks(data, make)$leakage_free, c(NA, NA, TRUE))
})
