skip_without_engine("arrow")

lazy_stocks <- function(data = arrow::arrow_table(stock_panel())) {
  combinatorial_purged_cv(
    data,
    4,
    embargo = "5 days",
    prediction_times = date,
    evaluation_times = label_end
  )
}

test_that("lazy folds print what folds in memory do", {
  folds <- lazy_stocks()
  lines <- function(folds) utils::capture.output(print(folds, n = 4))
  expect_identical(lines(folds)[-1], lines(fold_indices(lazy_stocks(stock_panel())))[-1])
  expect_match(lines(folds)[[1]], "4 choose 2: 6 lazy folds")
  expect_output(print(folds[[3]]), "Fold3")
  expect_output(print(folds[0]), "No folds")
  expect_output(print(c(folds, lazy_stocks())), "Mixed folds: 12")
})

test_that("lazy folds are drawn as folds in memory are", {
  skip_if_not_installed("ggplot2")
  folds <- lazy_stocks()
  expect_equal(ggplot2::autoplot(folds)$data, ggplot2::autoplot(lazy_stocks(stock_panel()))$data)
  withr::local_pdf(NULL)
  expect_s3_class(plot(folds[[2]]), "ggplot")
  expect_refused(ggplot2::autoplot(folds, horizon = 3), "audit_splitter")
})

test_that("lazy folds are picked and read like lists", {
  folds <- lazy_stocks()
  expect_identical(labels(folds[c(5, 2, 2)]), c("Fold5", "Fold2", "Fold2"))
  expect_identical(audit_splitter(folds[c(5, 2, 2)])$id, c("Fold5", "Fold2", "Fold2"))
  expect_refused(folds[9], "6 folds")
  expect_named(folds[[1]], c("train", "test"))
  expect_identical(folds[[1]]["test"], list(test = folds[[1]]$test))
})

test_that("functions that need row numbers refuse lazy folds, with the way out", {
  folds <- lazy_stocks()
  for (use in list(fold_indices, find_leaks, as_xgboost_folds, purge_folds)) {
    expect_refused(use(folds), "collect")
    expect_refused(use(folds[[1]]), "collect")
  }
})

test_that("a walk says how many rows it leaves untested", {
  table <- arrow_rows(daily_rows(40))
  walk <- function(test) walk_forward(table, 20, test, purge = 0, prediction_times = at)
  expect_output(print(walk(7)), "Untested: +6 rows after the last window")
  expect_no_match(utils::capture.output(print(walk(10))), "Untested")
})

test_that("saved folds show what they were, and refuse to give rows", {
  made <- kfold_of(arrow_rows(daily_rows()))
  expect_identical(lazy_ids(made[[1]]$test), 1:14)
  saved <- list(unserialize(serialize(made, NULL)), readRDS(test_path("fixtures/lazy-0.2.0.rds")))
  for (folds in saved) {
    expect_identical(utils::capture.output(print(folds)), utils::capture.output(print(made)))
    expect_identical(fold_ranges(folds), fold_ranges(made))
    expect_refused(folds[[1]]$test, "lost their connection")
    expect_refused(folds[[2]][["train"]], "lost their connection")
    expect_refused(audit_splitter(folds), "lost their connection")
  }
})
