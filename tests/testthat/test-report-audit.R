skip_without("ggplot2", "htmltools", "knitr")

report_of <- function(folds, ...) {
  file <- withr::local_tempfile(fileext = ".html")
  audit_report(folds, file, ...)
  paste(readLines(file, encoding = "UTF-8"), collapse = " ")
}

test_that("the report is one page with the verdict, settings, picture and table", {
  page <- report_of(study_folds(embargo = 2))
  expect_match(page, "<title>Leakage audit</title>.*<style>.*No leakage in 5 folds")
  expect_match(page, "4 days of calendar time.*data:image/png;base64.*Fold5")
  expect_no_match(page, "Worst leaks|href=|src=\"http")
})

test_that("the worst leaks come first, and users' names stay text", {
  groups <- rep(c("<script>", "{x}"), 10)
  folds <- list(list(train = 1:10, test = 11:20))
  names(folds) <- "<b>\u00e9"
  page <- report_of(
    folds,
    title = "<i>",
    prediction_times = days(1:20),
    horizon = 3,
    groups = groups
  )
  expect_match(page, "Worst leaks.*>10</td>.*>\\{x\\}</td>.*>9</td>.*>&lt;script&gt;</td>")
  expect_match(page, "&lt;b&gt;\u00e9")
  expect_no_match(page, "<script>|<b>|<i>")
})

test_that("the page names its columns, and each fold's dates, groups and outcome", {
  data <- transform(study_data(60), site = rep(c("north", "south"), each = 30), died = row <= 6)
  folds <- purged_group_kfold(data, site, 2, prediction_times = day, horizon = "4 days")
  page <- gsub("\\s*(<[^>]*>\\s*)+", "|", report_of(folds, outcome = died))
  for (text in c(
    "Times|day|",
    "Groups|site|",
    "Fold1|2024-02-04 to 2024-03-01|2024-01-02 to 2024-01-31|north|",
    "Fold2|6 (22.2%)|0 (0.0%)|0 (0.0%)|",
    "The test rows have one class in 1 of 2 folds",
    "Not checked: no embargo was set",
    "The predictors were not audited",
    "Purge|Removing"
  )) {
    expect_match(page, text, fixed = TRUE)
  }
})

test_that("the page says whether the folds cover what a feature audit measured", {
  skip_without("dplyr")
  raw <- subset(untidy_stocks(200)[1:3], asset != "CAC")
  make <- by_asset(label = dplyr::lead(close, 5), past = dplyr::lag(close, 8), high = cummax(close))
  features <- audit_stocks(raw, make, outcome = "label")
  verdict_of <- function(features, ..., splitter = purged_kfold, series = "asset") {
    folds <- splitter(make(raw), ..., prediction_times = date, series = !!series)
    page <- report_of(folds, features = features)
    sub('.*?class="verdict (\\w+)">\\s*<p>\\s*<strong>([^<]*).*', "\\1: \\2", page, perl = TRUE)
  }
  expect_match(verdict_of(features[1:2, ], horizon = 5, embargo = 8), "open: No verdict on 1 of 2")
  without_high <- purged_kfold(
    make(raw)[1:5],
    prediction_times = date,
    series = asset,
    horizon = 5,
    embargo = 8
  )
  expect_match(report_of(without_high, features = features[1:2, ]), 'class="verdict good"')
  unlabelled <- replace(features, "is_outcome", FALSE)
  expect_match(
    verdict_of(unlabelled, 80, 40, horizon = 5, splitter = walk_forward),
    "open: .*the folds are clean"
  )
  expect_match(verdict_of(features, horizon = 4, embargo = 9), "bad: .*not cover .* horizon")
  expect_match(verdict_of(features, horizon = "5 days", embargo = 20), "(bad|open): .*horizon")
  expect_match(verdict_of(features, horizon = 5, embargo = 7), "bad: .*not cover .* embargo")
  expect_match(verdict_of(features, horizon = 5, embargo = 8), "open: No embargo can cover `high`")
  expect_match(verdict_of(features, 80, 40, horizon = 5, splitter = walk_forward), "^good")
  features$leakage_free[[2]] <- FALSE
  expect_match(verdict_of(features, horizon = 5), "bad: Leakage in 1 of 2 predictors")
  expect_input_error(report_of(study_folds(), features = raw), "audit_features")
})

test_that("the page says whether follow-up is cut, for folds that censor", {
  question <- "Is all follow-up[^<]*</td>\\s*<td[^>]*>"
  folds_of <- function(data) censored_folds(train = "3 years", test = "2 years", data = data)
  expect_match(report_of(folds_of(cohort())), paste0('"verdict good".*', question, "Yes"))
  copied <- transform(cohort(), years = time / 365)
  expect_match(report_of(folds_of(copied)), paste0('"verdict bad".*', question, "No, in"))
  expect_no_match(report_of(study_folds()), question)
})

test_that("a file that cannot be written is refused", {
  expect_input_error(
    audit_report(study_folds(), file.path(tempfile(), "page.html")),
    "folder that exists"
  )
  expect_input_error(audit_report(study_folds(), 1), "single string")
})
