# The engine's statistics. `returns` is a double matrix with a column for each series.

# `n`, and each series' `mean`, `sharpe`, `skewness` and `kurtosis`.
return_moments <- function(returns) with_engine(cpp_moments(returns))

mean_correlation <- function(returns) with_engine(cpp_mean_correlation(returns))

unusable_rows <- function(returns) with_engine(cpp_unusable_rows(returns))

# Each series' first `autocorrelation`, NaN if it is constant, and `lowest` and `highest` value.
series_traits <- function(returns) with_engine(cpp_series_traits(returns))

# The `variance` of each Sharpe ratio times the periods, and its degrees of `freedom`.
sharpe_long_run <- function(returns) with_engine(cpp_sharpe_long_run(returns))

# For each split: the `best` trial, its `in_sample` and `out_of_sample` scores, and its `rank`.
# `score` is NULL for the Sharpe ratio.
rank_trials <- function(returns, cells, n_splits, score, call) {
  report <- progress_reporter("Ranking trials", n_splits)
  withCallingHandlers(
    with_engine(
      cpp_overfitting(returns, cells$edges, cells$own, cells$excluded, n_splits, score, report),
      call
    ),
    `std::domain_error` = function(error) stop_short_half(call)
  )
}

stop_short_half <- function(call) {
  stop_input(
    "A half of {.arg trials} has fewer than 2 rows.",
    i = "Use more rows, fewer {.arg n_groups}, or a shorter {.arg purge} or {.arg embargo}.",
    call = call,
    parent = NA
  )
}
