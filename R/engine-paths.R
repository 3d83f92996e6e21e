# The engine's work on paths and weights.

# `places` lists the test rows of all folds, each `n_paths` times, and `ranks` counts the tested
# rows up to each place. This gives the listing that each path takes for each row.
path_slots <- function(places, ranks, n_paths) with_engine(cpp_path_slots(places, ranks, n_paths))

# The `total` return and `max_drawdown` of one series.
series_growth <- function(returns, compound) with_engine(cpp_growth(returns, compound))

cumulative_returns <- function(returns, compound) {
  with_engine(cpp_cumulative_returns(returns, compound))
}

run_means <- function(values, sizes) with_engine(cpp_run_means(values, sizes))

average_uniqueness <- function(own, reach) with_engine(cpp_uniqueness(own, reach))
