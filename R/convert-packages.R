#' Hand folds to other modelling packages
#'
#' Given half of a fold, caret tests on all other rows, and xgboost trains on the other folds' test
#' rows. Either brings the purged rows back, so always pass both halves.
#'
#' | package | pass |
#' | --- | --- |
#' | xgboost | both elements of `as_xgboost_folds()` to `xgb.cv()` |
#' | mlr3 | `as_mlr3_resampling()` to `resample()` or `auto_tuner()` |
#' | caret | both elements of [rsample::rsample2caret()] to `trainControl()` |
#' | glmnet, lightgbm | nothing: their own cross-validation cannot be purged, so write a loop |
#'
#' `vignette("modelling", package = "purgefold")` shows each.
#'
#' @param folds Any folds that [audit_splitter()] reads. For `as_mlr3_resampling()`, also a function
#'   that makes folds of a data frame. It is called for each task that the resampling meets, as in
#'   nested tuning, with every column of the task's backend, whether or not it is a feature.
#' @param task An mlr3 task whose rows are those that the folds number, in the same order. A
#'   function needs none.
#' @returns `as_xgboost_folds()` returns `list(folds =, train_folds =)`. `as_mlr3_resampling()`
#'   returns a custom resampling, instantiated if there is a `task`.
#' @family conversions
#' @export
#' @examples
#' folds <- purged_kfold(nrow(longley), n_splits = 3, purge = 1)
#' str(as_xgboost_folds(folds))
#' @examplesIf rlang::is_installed("mlr3")
#' task <- mlr3::as_task_regr(longley, target = "Employed")
#' as_mlr3_resampling(folds, task)$train_set(2)
#'
#' by_year <- function(rows) purged_kfold(rows, 3, prediction_times = Year, horizon = I(2))
#' as_mlr3_resampling(by_year)$instantiate(task)$train_set(2)
as_xgboost_folds <- function(folds) {
  call <- current_env()
  check_given("folds", call)
  sides <- both_sides(folds, NULL, call)
  list(folds = sides$test, train_folds = sides$train)
}

#' @rdname as_xgboost_folds
#' @export
as_mlr3_resampling <- function(folds, task = NULL) {
  call <- current_env()
  check_given("folds", call)
  if (is.function(folds) && is.null(task)) {
    return(splitter_resampling(folds))
  }
  if (!inherits(task, "Task")) {
    stop_input(
      "{.arg task} must be an mlr3 task, not {describe(task)}.",
      i = if (is.null(task)) "Only a function as {.arg folds} needs none.",
      call = call
    )
  }
  if (is.function(folds)) {
    return(splitter_resampling(folds)$instantiate(task))
  }
  ids <- task$row_ids
  sides <- lapply(both_sides(folds, task, call), lapply, function(rows) ids[rows])
  mlr3::rsmp("custom")$instantiate(task, unname(sides$train), unname(sides$test))
}

# A custom resampling that finds its own rows, so that mlr3 can instantiate it on any task.
splitter_resampling <- function(splitter) {
  rlang::check_installed(c("mlr3", "R6"), "to make a resampling.")
  # R6 binds these in each object.
  self <- super <- NULL
  generator <- R6::R6Class(
    "ResamplingPurged",
    inherit = mlr3::ResamplingCustom,
    public = list(
      splitter = NULL,
      instantiate = function(task) {
        task <- mlr3::as_task(task)
        sides <- split_task(task, self$splitter, quote(as_mlr3_resampling()))
        super$instantiate(task, sides$train, sides$test)
      }
    ),
    parent_env = topenv()
  )
  resampling <- generator$new()
  resampling$id <- "purged"
  resampling$splitter <- splitter
  resampling
}

# The row ids on each side of the folds that `splitter` makes of a task.
split_task <- function(task, splitter, call) {
  # An outer resampling may hand over its rows in any order, and `.row` needs the data's.
  ids <- sort(task$row_ids)
  rows <- task_rows(task, ids)
  folds <- splitter(rows)
  set <- only_set(read_folds(folds, call), call)
  # The splitter may sort or filter first. Its folds then number the rows that it kept.
  key <- task$backend$primary_key
  if (key %in% names(set$data)) {
    rows <- set$data
    ids <- rows[[key]]
  }
  lapply(both_sides(folds, rows, call), function(side) unname(lapply(side, function(i) ids[i])))
}

# `task` is an mlr3 task, its rows, or NULL.
both_sides <- function(folds, task, call) {
  set <- only_set(read_folds(folds, call, task), call)
  n <- (if (is.data.frame(task)) nrow(task) else task$nrow) %||% set$n
  if (!identical(as.integer(n), as.integer(set$n %||% n))) {
    stop_input(
      "{.arg task} has {count_of(n, 'row')}, but the folds were made for {big_number(set$n)}.",
      call = call
    )
  }
  check_frame(set$provenance, request_data(task, set, call), call)
  held <- current_rows(set, n, call)
  check_trainable(held, is_fatal = TRUE, "Leave those folds out.", call)
  lapply(held[c("train", "test")], function(side) {
    rlang::set_names(lapply(side, fresh_rows), set$id)
  })
}
