lazy_stocks <- function(data = arrow::arrow_table(stock_panel())) {
  skip_without_engine("arrow")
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
