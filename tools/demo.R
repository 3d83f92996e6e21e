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
  evaluation_times = label_end
)
print(folds)

cat("\n== Their audit\n")
print(audit_splitter(folds))

cat("\n== A linear model on each fold, and a backtest of holding when it forecasts a gain\n")
predictions <- lapply(folds$splits, function(split) {
  model <- lm(forward_return ~ momentum_60 + volatility_20, rsample::analysis(split))
  predict(model, rsample::assessment(split))
})
paths <- backtest_paths(folds, predictions)
metrics <- path_metrics(paths, (.pred > 0) * stocks$next_return[.row], periods_per_year = 260)
print(metrics[c("path", "annual_return", "annual_sharpe", "max_drawdown")])
