fuzz_calls_paths <- function() {
  paths <- noise_paths(30, 2)
  list(
    path_returns = list(paths = paths, returns = ".pred", weights = 0.5, cost = 0.001),
    backtest_summary = list(returns = path_returns(paths, ".pred")),
    backtest_report = list(returns = path_returns(paths, ".pred"), file = tempfile()),
    add_uniqueness_weights = list(folds = study_folds(data = study_data(30)))
  )
}
