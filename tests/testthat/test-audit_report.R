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

test_that("a file that cannot be written is refused", {
  expect_input_error(
    audit_report(study_folds(), file.path(tempfile(), "page.html")),
    "folder that exists"
  )
  expect_input_error(audit_report(study_folds(), 1), "single string")
})
