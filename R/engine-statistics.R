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
rank_trials <- function(returns, segments, n_splits, score, call) {
  report <- progress_reporter("Ranking trials", n_splits)
  withCallingHandlers(
    with_engine(
      cpp_overfitting(
        returns,
        segments$edges,
        segments$own,
        segments$excluded,
        n_splits,
        score,
        report
      ),
      call
    ),
    `std::domain_error` = function(error) stop_short_half(call)
  )
}

# How the rows of `parts` depend on earlier ones, where each column is taken less its column in
# `less`, if given. The result has the longest `memory` of any column, in rows, each column's `own`,
# and what `shortfalls()` needs as `dependence`. Labels span `overlap` rows.
measure_dependence <- function(parts, weights, overlap, less = integer()) {
  # A false alarm in any one column lengthens the blocks of all, so they share a 1% chance.
  z <- stats::qnorm(0.01 / c(max(ncol(parts) - (length(less) > 0), 1), 1), lower.tail = FALSE)
  found <- with_engine(cpp_dependence(parts, weights, less - 1L, overlap, z[[1]], z[[2]]))
  c(found, list(own = found$dependence[1, ]))
}

# For each column of a `dependence`, how many times too small the variance between `blocks` blocks
# of `rows` rows is.
shortfalls <- function(dependence, rows, blocks) {
  with_engine(cpp_shortfalls(dependence, rows, blocks))
}

# The sum of `values * weights` in each of the `groups`, which are numbered from 1 to `count`.
group_sums <- function(values, weights, groups, count) {
  with_engine(cpp_group_sums(values, weights, groups, count))
}

# The column sums of each block of rows of a matrix.
run_sums <- function(values, sizes) with_engine(cpp_run_sums(values, sizes))

# The tests `best` and `benchmark` of the first `n_models` columns of `gains`, which has a row for
# each block. Each has the models' `p` and `lead`. `benchmark` is any column, or NULL for no test.
test_models <- function(gains, shortfalls, n_models, benchmark, times, report) {
  with_engine(cpp_compare(gains, shortfalls, n_models, (benchmark %||% 0L) - 1L, times, report))
}

# Ranks within `groups`, scaled so that the sum of two such vectors' products over a group is their
# rank correlation there.
standard_ranks <- function(values, groups) with_engine(cpp_standard_ranks(values, groups))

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
