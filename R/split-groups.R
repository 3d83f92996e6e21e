#' Purged cross-validation over groups
#'
#' Keeps each patient, asset or site on one side of every fold, and purges in time as well. The
#' groups are put in order of their first prediction time (ties by value, in the C locale) and cut
#' into `n_splits` sets, the first ones one longer. Each fold tests one set.
#'
#' Groups that live at the same time all overlap, so the purge would leave nothing to train on.
#' `time_blocks` is for them: each set is tested in each block of time in turn, against the other
#' groups outside that block. A set with no rows in a block gives no fold, with a warning.
#'
#' @inheritParams purged_kfold
#' @param groups Each row's group, given like `series`. None may be missing.
#' @param n_splits The number of sets of groups, a whole number from 2.
#' @param time_blocks The number of blocks of time, a whole number from 1.
#' @inherit purged_kfold return
#' @family splitters
#' @export
#' @examples
#' # Does a model carry over to another index, at another time?
#' folds <- purged_group_kfold(
#'   stock_panel(), asset,
#'   n_splits = 2, time_blocks = 3,
#'   prediction_times = date, evaluation_times = label_end
#' )
#' audit_splitter(folds)
purged_group_kfold <- function(
  data,
  groups,
  n_splits = 5,
  purge = NULL,
  embargo = NULL,
  ...,
  time_blocks = 1,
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
  check_count(time_blocks, "time_blocks", call)
  way_out <- "Use a smaller {.arg n_splits} or {.arg time_blocks}."
  check_fold_limit(as.double(n_splits) * time_blocks, way_out, call)
  request <- request_from_arguments(call)
  if (is.null(request$groups)) {
    stop_incomplete_call(data, request, call, "groups")
  }
  title <- sprintf("Purged group %d-fold cross-validation", n_splits)
  design <- new_design(
    "groups",
    if (time_blocks > 1) sprintf("%s in %d time blocks", title, time_blocks) else title,
    way_out = "If groups live at the same time, raise {.arg time_blocks}.",
    n_blocks = time_blocks,
    blocks_arg = "time_blocks",
    n_splits = n_splits
  )
  split_data(data, request, design, call)
}
