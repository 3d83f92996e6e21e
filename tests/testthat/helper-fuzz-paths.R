fuzz_calls_paths <- function() {
  paths <- noise_paths(30, 2)
  list(path_returns = list(paths = paths, returns = ".pred", weights = 0.5, cost = 0.001))
}
