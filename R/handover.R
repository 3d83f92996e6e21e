#' Hand folds to other modelling packages
#'
#' Given half of a fold, caret tests on all other rows, and xgboost trains on the other folds' test
#' rows. Either brings the purged rows back, so always pass both halves.
#'
#' | package | pass |
#' | --- | --- |
#' | xgboost | both elements of `as_xgboost_folds()` to `xgb.cv()` |
#' | mlr3 | `as_mlr3_resampling()` to `resample()` |
#' | caret | both elements of [rsample::rsample2caret()] to `trainControl()` |
#' | glmnet, lightgbm | nothing: their own cross-validation cannot be purged, so write a loop |
#'
#' `vignette("modelling", package = "purgefold")` shows each.
#'
#' @inheritParams audit_splitter
#' @param task An mlr3 task whose rows are those that the folds number, in the same order.
#' @returns `as_xgboost_folds()` returns `list(folds =, train_folds =)`. `as_mlr3_resampling()`
#'   returns an instantiated custom resampling.
#' @family conversions
#' @export
#' @examples
#' folds <- purged_kfold(nrow(longley), n_splits = 3, purge = 1)
#' str(as_xgboost_folds(folds))
#' @examplesIf rlang::is_installed("mlr3")
#' task <- mlr3::as_task_regr(longley, target = "Employed")
#' as_mlr3_resampling(folds, task)$train_set(2)
as_xgboost_folds <- function(folds) {
  call <- current_env()
  check_given("folds", call)
  sides <- both_sides(folds, NULL, call)
  list(folds = sides$test, train_folds = sides$train)
}

#' @rdname as_xgboost_folds
#' @export
as_mlr3_resampling <- function(folds, task) {
  call <- current_env()
  check_given(c("folds", "task"), call)
  if (!inherits(task, "Task")) {
    stop_input("{.arg task} must be an mlr3 task, not {describe(task)}.", call = call)
  }
  ids <- task$row_ids
  sides <- lapply(both_sides(folds, task, call), lapply, function(rows) ids[rows])
  mlr3::rsmp("custom")$instantiate(task, unname(sides$train), unname(sides$test))
}

both_sides <- function(folds, task, call) {
  part <- only_part(read_folds(folds, call, task), call)
  n <- task$nrow %||% part$n
  if (!identical(as.integer(n), as.integer(part$n %||% n))) {
    stop_input(
      "{.arg task} has {count_of(n, 'row')}, but the folds were made for {big_number(part$n)}.",
      call = call
    )
  }
  check_frame(part$provenance, request_data(task, part, call), call)
  held <- held_folds(part, n, call)
  check_trainable(held, is_fatal = TRUE, "Leave those folds out.", call)
  lapply(held[c("train", "test")], function(side) {
    rlang::set_names(lapply(side, fresh_rows), part$id)
  })
}
