# Installs what is missing and runs the demo. From the repository's root: Rscript tools/demo.R

source("tools/setup.R")
install_purgefold()
library(purgefold)

cat("\n== Four stock indices, with 10-day forward returns\n")
stocks <- stock_panel()
print(head(stocks[1:6], 3))

cat("\n== Combinatorial folds\n")
folds <- combinatorial_purged_cv(
  stocks,
  embargo = "1 week",
  prediction_times = date,
  evaluation_times = label_end,
  series = asset
)
print(folds)

cat("\n== Their audit\n")
print(audit_splitter(folds))

cat("\n== Three linear models on each fold, and their paths\n")
models <- list(
  momentum = forward_return ~ momentum_60,
  volatility = forward_return ~ volatility_20,
  both = forward_return ~ momentum_60 + volatility_20
)
predictions <- lapply(fold_indices(folds), function(fold) {
  forecast <- function(formula) predict(lm(formula, stocks[fold$train, ]), stocks[fold$test, ])
  data.frame(
    .config = rep(names(models), each = length(fold$test)),
    .row = fold$test,
    .pred = unlist(lapply(models, forecast), use.names = FALSE)
  )
})
paths <- backtest_paths(folds, predictions)
print(paths, n = 4)

cat("\n== Each day, go long the indices forecast to beat the others and short the rest. Each\n")
cat("   position is held until its label ends, and trades cost 5 basis points\n")
dates <- unique(stocks$date)
closes <- EuStockMarkets[60 + seq_along(dates), ]
prices <- data.frame(time = dates, series = stocks$asset, price = c(closes))
paths$edge <- paths$.pred - ave(paths$.pred, paths$.config, paths$path, paths$time)
returns <- path_returns(
  paths,
  prices = prices,
  weights = sign(edge) / 4 / 10,
  hold = "label",
  cost = 0.0005
)
metrics <- path_metrics(returns)
print(metrics[c(".config", "path", "annual_return", "annual_sharpe", "max_drawdown")], n = 5)

cat("\n== Was the best one luck? A deflated ratio under 0.95 says that it may have been\n")
summary <- backtest_summary(returns)
print(summary[c("path", "model", "sharpe", "lower", "upper", "hurdle", "deflated", "pbo")])
