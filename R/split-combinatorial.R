#' Combinatorial purged cross-validation
#'
#' Cuts time into `n_groups` blocks and tests on every choice of `n_test_groups` of them, in the
#' order of [utils::combn()], with a purge and an embargo around each. The
#' `choose(n_groups, n_test_groups)` folds test every row
#' `choose(n_groups - 1, n_test_groups - 1)` times, which makes that many
#' [backtest paths][backtest_paths()].
#'
#' These folds share their test rows, so tune's `std_err` is too small for them, and
#' `collect_predictions(summarize = TRUE)` averages several models into a score that no path
#' reaches. Judge a model by its paths.
#'
#' @inheritParams purged_kfold
#' @param n_groups The number of blocks, a whole number from 2. See [choose_cpcv_groups()].
#' @param n_test_groups The number of blocks that each fold tests, from 1 to `n_groups - 1`.
#' @inherit purged_kfold return
#' @family splitters
#' @export
#' @examples
#' folds <- combinatorial_purged_cv(120, n_groups = 4, horizon = 5, embargo = 2)
#' folds
#'
#' # The second fold tests blocks 1 and 3, and keeps what it can of the block between them.
#' fold_ranges(folds[2])
combinatorial_purged_cv <- function(
  data,
  n_groups = 6,
  n_test_groups = 2,
  purge = NULL,
  embargo = NULL,
  ...,
  embargo_from = NULL,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL,
  censor = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("data", call)
  check_count(n_groups, "n_groups", call, least = 2)
  check_count(
    n_test_groups,
    "n_test_groups",
    call,
    most = n_groups - 1,
    why = "Each fold needs a block to test and a block to train on."
  )
  # Past 12 on the smaller side there are too many anyway, and choose() gets slow.
  n_folds <- choose(n_groups, min(n_test_groups, n_groups - n_test_groups, 12))
  check_fold_limit(n_folds, "Use a smaller {.arg n_groups} or {.arg n_test_groups}.", call)
  request <- request_from_arguments(call)
  design <- new_design(
    "blocks",
    sprintf("Combinatorial purged cross-validation, %d choose %d", n_groups, n_test_groups),
    n_blocks = n_groups,
    n_tested = n_test_groups,
    blocks_arg = "n_groups"
  )
  split_data(data, request, design, call)
}
