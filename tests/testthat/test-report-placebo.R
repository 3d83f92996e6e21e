test_that("a report takes a placebo test or nothing", {
  expect_null(check_placebo_argument(NULL, NULL))
  expect_null(placebo_section(NULL))
  expect_identical(placebo_tone(NULL), "good")
  set.seed(1)
  result <- test_on_placebos(placebo_walk(30), times = 5)
  expect_no_error(check_placebo_argument(result, NULL))
  expect_identical(placebo_tone(result), "open")
  for (wrong in list(1, data.frame(model = "a"), result[-2], result[0, ])) {
    expect_input_error(check_placebo_argument(wrong, NULL), "`placebo` must be a result")
  }
})

test_that("the section has the verdict, a picture and the scores, with names as text", {
  skip_on_cran()
  skip_without("ggplot2", "htmltools", "knitr")
  set.seed(1)
  study <- function(x) c(`<b>{follow}` = following_study(x), middle = x$close[[250]])
  result <- test_on_placebos(placebo_walk(memory = 0.3), study, times = 99)
  page <- as.character(placebo_section(result))
  expect_match(page, 'class="verdict good"')
  expect_match(page, "Models that beat their placebos: 1 of 2.", fixed = TRUE)
  expect_match(page, "data:image/png")
  expect_match(page, '<td class="text">&lt;b&gt;{follow}</td>', fixed = TRUE)
  expect_match(page, sprintf(">%.2f<", result$estimate[[1]]), fixed = TRUE)
  expect_match(as.character(placebo_section(result, most = 1)), "smallest p-values of 2 models")
  expect_identical(placebo_tone(result[2, ]), "bad")
})

test_that("an audit report shows a placebo test", {
  skip_on_cran()
  skip_without("ggplot2", "htmltools", "knitr")
  set.seed(1)
  file <- withr::local_tempfile(fileext = ".html")
  audit_report(study_folds(), file, placebo = test_on_placebos(placebo_walk(100), times = 39))
  expect_match(readLines(file), "Placebo test", all = FALSE)
})
