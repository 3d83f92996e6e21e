fuzz_calls_paths <- function() {
  paths <- noise_paths(30, 2)
  prices <- data.frame(time = 1:40, price = 100 + sin(1:40))
  list(
    path_returns = list(paths = paths, returns = ".pred", weights = 0.5, cost = 0.001),
    path_returns = list(paths = paths, prices = prices, weights = 0.5, hold = 2),
    path_metrics = list(paths = matrix(sin(1:60) / 100, 30)),
    backtest_summary = list(returns = path_returns(paths, ".pred")),
    backtest_report = if (rlang::is_installed(c("ggplot2", "htmltools", "knitr"))) {
      list(returns = path_returns(paths, ".pred"), file = tempfile())
    },
    add_uniqueness_weights = if (rlang::is_installed("hardhat")) {
      list(folds = study_folds(data = study_data(30)))
    }
  )
}
