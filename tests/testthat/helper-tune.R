linear_workflow <- function() workflows::workflow(y ~ x + row, parsnip::linear_reg())

tree_workflow <- function() {
  tree <- parsnip::decision_tree("regression", "rpart", cost_complexity = 0, min_n = tune::tune())
  workflows::workflow(y ~ x + row, tree)
}

rmse_only <- function() yardstick::metric_set(yardstick::rmse)

# The rows that a fitted workflow was trained on. It must not drag this file along to workers.
fitted_rows <- function(fit) as.integer(hardhat::extract_mold(fit)$predictors$row)
environment(fitted_rows) <- baseenv()

# Every model in `results` trained on its fold's training rows and predicted its test rows.
expect_rows_used <- function(results, folds, train = sides(folds, "train")) {
  fold <- match(results$id, folds$id)
  test <- sides(folds, "test")
  for (i in seq_along(fold)) {
    testthat::expect_identical(unique(results$.extracts[[i]]$.extracts), train[fold[[i]]])
    predictions <- results$.predictions[[i]]
    rows <- unname(lapply(split(predictions$.row, predictions$.config), sort))
    testthat::expect_identical(unique(rows), test[fold[[i]]])
  }
}
