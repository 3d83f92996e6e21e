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

# The README's picture: the same forest on placebos of the same four indices, where the truth is
# known to be no skill at all.
closes <- data.frame(
  asset = rep(colnames(EuStockMarkets), each = nrow(EuStockMarkets)),
  day = seq_len(nrow(EuStockMarkets)),
  close = c(EuStockMarkets)
)

# The label and predictors of `stock_panel()`, from one asset's prices.
with_predictors <- function(asset) {
  now <- seq(61, nrow(asset) - 10)
  change <- function(from, to) asset$close[now + to] / asset$close[now + from] - 1
  squares <- cumsum(c(0, diff(asset$close) / utils::head(asset$close, -1))^2)
  volatility <- function(days) sqrt((squares[now] - squares[now - days]) / days)
  data.frame(
    day = asset$day[now],
    forward_return = change(0, 10),
    momentum_20 = change(-20, 0),
    momentum_60 = change(-60, 0),
    volatility_20 = volatility(20),
    volatility_60 = volatility(60)
  )
}

# The correlation over all rows, under each kind of folds.
forest_study <- function(data) {
  stocks <- do.call(rbind, lapply(split(data, data$asset), with_predictors))
  score <- function(folds) {
    predictions <- numeric(nrow(stocks))
    for (fold in fold_indices(folds)) {
      forest <- ranger::ranger(formula, stocks[fold$train, ], num.trees = 20, num.threads = 2)
      predictions[fold$test] <- stats::predict(forest, stocks[fold$test, ])$predictions
    }
    stats::cor(predictions, stocks$forward_return)
  }
  c(
    `vfold_cv()` = score(rsample::vfold_cv(stocks, 5)),
    `purged_kfold()` = score(purged_kfold(stocks, 5, prediction_times = day, horizon = I(10)))
  )
}

set.seed(1)
placebos <- placebo_test(
  closes,
  forest_study,
  prediction_times = day,
  series = asset,
  prices = close,
  better = "higher",
  times = 99
)
print(placebos)
picture <- ggplot2::autoplot(placebos) +
  ggplot2::labs(
    title = "A random forest on shuffled stock prices, with nothing to predict",
    x = "Correlation of prediction and outcome"
  )
ggplot2::ggsave("man/figures/placebo.png", picture, width = 7, height = 3, dpi = 110, bg = "white")
