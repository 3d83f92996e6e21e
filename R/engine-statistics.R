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

# The longest memory, in rows, among the columns `of` of `parts`, each less its column in `less`.
longest_memory <- function(parts, weights, of, less = integer()) {
  # A false alarm in any one series lengthens the blocks of all, so they share one chance.
  thresholds <- stats::qnorm(0.01 / c(max(length(of), 1), 1), lower.tail = FALSE)
  with_engine(cpp_longest_memory(
    parts,
    weights,
    of - 1L,
    less - 1L,
    thresholds[[1]],
    thresholds[[2]]
  ))
}

# The column sums of each run of rows of a matrix.
run_sums <- function(values, sizes) with_engine(cpp_run_sums(values, sizes))

# `p_best` and `p_benchmark` for the first `n_models` columns of `gains`, which has a row for each
# block. `benchmark` is any column, or NULL.
test_models <- function(gains, n_models, benchmark, times) {
  report <- progress_reporter("Comparing models", times)
  with_engine(cpp_compare(gains, n_models, (benchmark %||% 0L) - 1L, times, report))
}

# For each row, the weighted share of the other class that its score ranks rightly.
placements <- function(scores, is_event, weights) {
  with_engine(cpp_placements(scores, as.integer(is_event), weights))
}

stop_short_half <- function(call) {
  stop_input(
    "A half of {.arg trials} has fewer than 2 rows.",
    i = "Use more rows, fewer {.arg n_groups}, or a shorter {.arg purge} or {.arg embargo}.",
    call = call,
    parent = NA
  )
}
