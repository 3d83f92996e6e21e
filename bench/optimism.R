# How good a random forest looks under each way of validating it, on the stock panel.

formula <- forward_return ~ momentum_20 + momentum_60 + volatility_20 + volatility_60

# The correlation of prediction and outcome: its mean over the folds, and then over three seeds.
correlation <- function(stocks, make_folds) {
  by_seed <- vapply(1:3, FUN.VALUE = 1, function(seed) {
    set.seed(seed)
    by_fold <- vapply(fold_indices(make_folds()), FUN.VALUE = 1, function(fold) {
      forest <- ranger::ranger(formula, stocks[fold$train, ], num.trees = 200, num.threads = 2)
      test <- stocks[fold$test, ]
      stats::cor(stats::predict(forest, test)$predictions, test$forward_return)
    })
    mean(by_fold)
  })
  sprintf("%.2f", round(mean(by_seed), 2) + 0)
}

table_head("label, folds", "`vfold_cv()`", "blocks only", "`purged_kfold()`", "later holdout")
for (setting in list(c(horizon = 10, folds = 5), c(horizon = 60, folds = 20))) {
  stocks <- stock_panel(setting[["horizon"]])
  count <- setting[["folds"]]
  labelled <- function(split, size) {
    split(stocks, size, prediction_times = "date", evaluation_times = "label_end")
  }
  table_row(
    sprintf("%d days, %d folds", setting[["horizon"]], count),
    correlation(stocks, function() rsample::vfold_cv(stocks, count)),
    correlation(stocks, function() purged_kfold(stocks, count, 0, prediction_times = "date")),
    correlation(stocks, function() labelled(purged_kfold, count)),
    correlation(stocks, function() labelled(train_test_split, 0.2))
  )
}
