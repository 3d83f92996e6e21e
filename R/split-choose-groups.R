#' Choose the blocks of combinatorial folds
#'
#' Finds the `n_groups` and `n_test_groups` of [combinatorial_purged_cv()] that come closest to a
#' training size and a number of paths, by the weighted sum of the two relative misses. It tries
#' every pair that tests at least two blocks and gives at most a million folds; ties go to the
#' fewest blocks. Either target can be missed badly, so read the result.
#'
#' @param n The number of bars, a whole number from 3.
#' @param train_size The bars wanted in each training set, before any purge or embargo.
#' @param n_paths The number of backtest paths wanted.
#' @param ... Must be empty.
#' @param train_weight,paths_weight How much each miss counts, zero or more.
#' @returns A one-row tibble of `n_groups`, `n_test_groups`, and the `train_size` (in bars),
#'   `n_paths` and `n_folds` that they give.
#' @family backtests
#' @export
#' @examples
#' choose_cpcv_groups(2500, train_size = 2000, n_paths = 10)
choose_cpcv_groups <- function(n, train_size, n_paths, ..., train_weight = 1, paths_weight = 1) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("n", "train_size", "n_paths"), call)
  check_count(n, "n", call, least = 3)
  check_number(train_size, "train_size", call, train_size >= 1, "at least 1")
  check_number(n_paths, "n_paths", call, n_paths >= 1, "at least 1")
  check_number(train_weight, "train_weight", call, train_weight >= 0, "zero or more")
  check_number(paths_weight, "paths_weight", call, paths_weight >= 0, "zero or more")
  pairs <- cpcv_pairs(n, max(n / train_size, n_paths) + 3)
  size <- as.double(n) * (pairs$groups - pairs$tested) / pairs$groups
  paths <- choose(pairs$groups - 1, pairs$tested - 1)
  cost <- train_weight *
    abs(size - train_size) /
    train_size +
    paths_weight * abs(paths - n_paths) / n_paths
  tied <- which(cost == min(cost))
  best <- tied[[order(pairs$groups[tied], pairs$tested[tied])[[1]]]]
  tibble::tibble(
    n_groups = pairs$groups[[best]],
    n_test_groups = pairs$tested[[best]],
    train_size = size[[best]],
    n_paths = paths[[best]],
    n_folds = choose(pairs$groups[[best]], pairs$tested[[best]])
  )
}

# Under the limit on folds, the fewer of the tested and the other blocks number at most 11. When
# that is 1, both misses only grow past `enough` blocks.
cpcv_pairs <- function(n, enough) {
  sides <- lapply(1:11, function(fewer) {
    groups <- seq_len(min(
      n,
      (max_folds * factorial(fewer))^(1 / fewer) + fewer,
      if (fewer == 1) enough
    ))
    groups <- groups[groups >= 2 * fewer & choose(groups, fewer) <= max_folds]
    list(groups = c(groups, groups), tested = c(rep(fewer, length(groups)), groups - fewer))
  })
  pairs <- do.call(Map, c(list(c), sides))
  lapply(pairs, `[`, pairs$tested >= 2)
}
