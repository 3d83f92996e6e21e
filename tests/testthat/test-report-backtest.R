skip_on_cran()

report_text <- function(returns, ...) {
  file <- withr::local_tempfile(fileext = ".html")
  testthat::expect_identical(backtest_report(returns, file, ...), file)
  gsub("base64,[^\"]*", "", paste(readLines(file, encoding = "UTF-8"), collapse = "\n"))
}

test_that("the page has the figures of the summary, the comparison and the costs", {
  skip_without("ggplot2", "htmltools", "knitr")
  set.seed(1)
  paths <- noise_paths(200, 3, edge = 0.01)
  paths$.config[paths$.config == "m3"] <- "<b>{x}</b>"
  returns <- path_returns(paths, .pred, weights = 1, period = 2, cost = 0.00125)
  summary <- backtest_summary(returns, periods_per_year = 126)
  text <- report_text(returns, periods_per_year = 126, benchmark = "m2")
  expected <- c(
    "verdict good",
    "The best of 3 models beats luck on 3 of 3 paths.",
    "Ranked first, m1 returns",
    sprintf("%.2f to %.2f", summary$lower, summary$upper),
    sprintf("Sharpe ratio of %.2f", mean(summary$sharpe)),
    "Before costs",
    "100% long and 0% short",
    "It is beaten by 1 model (",
    "12.5 basis points",
    "2 bars",
    "&lt;b&gt;{x}&lt;/b&gt;"
  )
  for (part in expected) {
    expect_match(text, part, fixed = TRUE)
  }
  expect_length(gregexpr("<img", text)[[1]], 2)
  expect_no_match(text, "<b>", fixed = TRUE)
  expect_match(
    report_text(returns, benchmark = 0.1),
    "verdict open.*but is not shown to beat the benchmark"
  )
})

test_that("the page claims no costs that it cannot know, and repeats warnings", {
  skip_without("ggplot2", "htmltools", "knitr")
  set.seed(1)
  paths <- noise_paths(60, 1)
  gross <- path_returns(paths, .pred)
  text <- report_text(gross[gross$time > 10, ])
  expect_match(text, "verdict bad.*The model does not beat luck.*No trading costs")
  expect_no_match(text, "All models|Turnover|Annual|Before costs")
  net <- path_returns(paths, .pred, weights = 1, cost = 0.01)
  net$
  return <- 2 * net$
  return
  expect_match(report_text(net), "Not known")

  expect_warning(labels <- path_returns(paths, 0.1 + sin(time / 9) / 9), "overlapping")
  expect_warning(text <- report_text(labels, benchmark = 0), "overlapping")
  expect_match(text, "Warning: The rows.*Warning: `returns` looks like overlapping")
  expect_no_match(text, "verdict good")
  old <- readRDS(test_path("fixtures", "paths-0.2.0.rds"))$returns
  expect_match(suppressWarnings(report_text(old)), "made by purgefold 0.2.0.*10 basis points")
})

test_that("one path made elsewhere reads without paths, and has its years", {
  skip_without("ggplot2", "htmltools", "knitr")
  set.seed(1)
  own <- data.frame(date = days(0:799), fund = rnorm(800, 0.002, 0.01))
  text <- report_text(own)
  expect_match(text, "The model beats luck[.].*2025<.*2026 [(]part[)]")
  expect_match(text, sprintf("%.1f%%", 100 * (prod(1 + own$fund[1:366]) - 1)), fixed = TRUE)
  expect_no_match(gsub("path_returns", "", text), "[Pp]ath")
  expect_warning(text <- report_text(transform(own, fund = 100 * fund)), "1% is 0.01")
  expect_match(text, "loses all its capital")
  expect_no_match(text, "compound = FALSE|verdict good")
})

test_that("the model with the higher Sharpe ratio comes first, whatever it returns", {
  skip_without("ggplot2", "htmltools", "knitr")
  set.seed(1)
  text <- report_text(cbind(wild = rnorm(500, 0.004, 0.03), calm = rnorm(500, 0.001, 0.002)))
  expect_match(text, "Ranked first, calm.*All models.*>calm<.*>wild<")
})

test_that("a refused report writes nothing", {
  skip_without("ggplot2", "htmltools", "knitr")
  paths <- noise_paths(20, 2)
  file <- withr::local_tempfile(lines = "kept")
  expect_input_error(backtest_report(paths, file), "path_returns")
  expect_input_error(backtest_report(path_returns(paths, .pred), file, benchmark = "m9"), "m9")
  expect_identical(readLines(file), "kept")
})

test_that("long tables are cut, and a timed period is named", {
  skip_without("ggplot2", "htmltools", "knitr")
  set.seed(1)
  paths <- noise_paths(40, 55, n_groups = 3)
  paths$time <- days(paths$time - 1)
  text <- report_text(path_returns(paths, .pred, period = "4 days"))
  expect_match(text, "The first 50 of 55 models.*4 days.*10, from 2024-01-01 to 2024-02-06")
})

test_that("a failed placebo test is shown, and stands in the verdict", {
  skip_without("ggplot2", "htmltools", "knitr")
  set.seed(1)
  placebo <- test_on_placebos(placebo_walk(100), times = 39)
  text <- report_text(cbind(a = stats::rnorm(300, 0.01, 0.01)), placebo = placebo)
  expect_match(text, "Placebo test")
  expect_no_match(text, "verdict good")
})
