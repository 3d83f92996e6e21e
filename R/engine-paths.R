# The engine's work on paths and weights.

# `places` lists the test rows of all folds, each `n_paths` times, and `ranks` counts the tested
# rows up to each place. This gives each listing's line in one model's paths.
path_lines <- function(places, ranks, n_paths) with_engine(cpp_path_lines(places, ranks, n_paths))

# Some predictions of one fold, which tests the rows `tested` at `lines`. They are of the rows
# `predicted`, in runs of one model with these `models` and `sizes`.
new_batch <- function(tested, lines, predicted, models, sizes) {
  list(tested, lines, predicted, models, sizes)
}

# The `lines` of each batch's predictions, 0 where there is none to take, and the `count` taken.
join_paths <- function(batches, n, block, n_models) {
  with_engine(cpp_join_paths(batches, n, block, n_models))
}

# `rep.int()` and `vctrs::list_unchop()` for plain numbers of one type, into memory that is quicker
# to fill. The `lines` must hold each position once.
repeat_numbers <- function(values, times) with_engine(cpp_repeat_numbers(values, times))

place_numbers <- function(vectors, lines) {
  with_engine(cpp_place_numbers(vectors, lines, sum(lengths(lines))))
}

# The `total` return and `max_drawdown` of one series.
series_growth <- function(returns, compound) with_engine(cpp_growth(returns, compound))

cumulative_returns <- function(returns, compound) {
  with_engine(cpp_cumulative_returns(returns, compound))
}

# The average uniqueness of the labels of `rows` among themselves. See `label_cover()`.
average_uniqueness <- function(cover, rows) {
  with_engine(cpp_uniqueness(cover$from[rows], cover$to[rows], cover$points))
}
