#' Purged k-fold cross-validation
#'
#' Cuts time into `n_splits` blocks and tests on each in turn. The training rows are all others,
#' less those whose labels overlap a test label and those in the embargo after it. Blocks are as
#' equal in bars as they can be, the first ones one longer.
#'
#' A fold left with no training rows is an error in an rset. In an index list it stays, with a
#' warning, so that it can be audited. A fold that loses over 95% of its candidates to the purge and
#' the embargo warns.
#'
#' @param data A data frame, to get an rsample object. To get row numbers: a row count, a matrix,
#'   or an xts, zoo or ts. One fold or split, to split its training rows by the labels, spans and
#'   groups that it remembers; the groups of folds with `time_blocks` are not kept apart.
#'   For all but grouped folds, also a [lazy table][purgefold-lazy].
#' @param n_splits The number of folds, a whole number from 2.
#' @param purge A [span][purgefold-rules] to purge beyond the labels' ends, such as `5` bars,
#'   `0.01` of all bars or `"2 days"`. `NULL` is none, or what a fold given as `data`
#'   remembers. The same goes for the embargo.
#' @param embargo A [span][purgefold-rules] to remove after each test block.
#' @param ... Must be empty, so that a mistyped argument is an error.
#' @param embargo_from `NULL` or `"purge"` starts the embargo where the purge ends. `"test"` starts
#'   it at the test rows, so that it runs alongside the purge.
#' @param prediction_times When each row's prediction is made: a vector of
#'   [times][purgefold-rules], or for a data frame also a bare column, its name or an expression of
#'   columns. The default is the index of an xts, zoo, ts or tsibble. A row count or a matrix is
#'   otherwise taken to be in time order. A data frame must name its times: `.row` says that its
#'   rows are in order.
#' @param evaluation_times When each row's label is known, given like `prediction_times`. `Inf` is
#'   a label that is still open.
#' @param horizon In place of `evaluation_times`, a [span][purgefold-rules] for the length of every
#'   label: `5` ends it at the fifth bar after its own, `"5 days"` five calendar days later.
#' @param series Each row's [series][purgefold-rules], such as its asset, given like
#'   `prediction_times` or as several columns, `c(shop, item)`. Counts then step through the row's
#'   own bars. `FALSE` counts the bars of all rows together. The default is a tsibble's key.
#' @param censor For labels that end at an event, such as a death: the data's right-censored `Surv`
#'   column, or its columns `c(time, status)`. A training row whose follow-up runs into the test
#'   period is then kept, with its follow-up [cut][purgefold-censoring] where that period starts.
#'   `FALSE` purges such rows, which is right if each label's length was known in advance.
#' @returns For a data frame, an rsample `rset`. Otherwise an index list, with a
#'   `list(train =, test =)` for each fold. See [purgefold-folds].
#' @family splitters
#' @export
#' @examples
#' # Each label lasts 3 bars, so the 2 rows on either side of a block overlap it.
#' folds <- purged_kfold(20, n_splits = 4, horizon = 3, embargo = 1)
#' folds[[2]]$train
#'
#' # Four indices share each date, and move between the sets together.
#' purged_kfold(
#'   stock_panel(),
#'   prediction_times = date, horizon = 10, series = asset, embargo = "1 week"
#' )
purged_kfold <- function(
  data,
  n_splits = 5,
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
  check_count(n_splits, "n_splits", call, least = 2)
  check_fold_limit(n_splits, "Use a smaller {.arg n_splits}.", call)
  request <- request_from_arguments(call)
  design <- new_design(
    "blocks",
    sprintf("Purged %d-fold cross-validation", n_splits),
    n_blocks = n_splits,
    n_tested = 1,
    blocks_arg = "n_splits"
  )
  split_data(data, request, design, call)
}
