#' Convert between index lists and rsets
#'
#' `fold_indices()` gives the row numbers of any resampling object, and `as_rset()` turns them into
#' an rsample object. Folds made here keep their ids and labels, and stay compact. They refuse a
#' data frame that [no longer agrees][purgefold-rules] with those labels.
#'
#' @inheritParams audit_splitter
#' @param data For `as_rset()`, the data frame that the row numbers refer to. For `fold_indices()`,
#'   the data or its row count, needed only if a fold gives one side, or the task of an mlr3
#'   resampling.
#' @returns `fold_indices()` returns an index list, and `as_rset()` an `rset`. Of nested folds,
#'   both take the outer ones. See [purgefold-folds].
#' @family conversions
#' @export
#' @examples
#' folds <- purged_kfold(nrow(longley), n_splits = 4, purge = 1)
#' resamples <- as_rset(folds, longley)
#' resamples
#'
#' fold_indices(resamples)[[2]]$train
fold_indices <- function(folds, data = NULL) {
  call <- current_env()
  check_given("folds", call)
  pairs <- lapply(read_folds(folds, call, data), function(set) {
    data <- request_data(data, set, call)
    check_frame(set$provenance, data, call)
    new_pairs(current_rows(set, if (is.null(data)) set$n else row_count(data, call), call))
  })
  new_index_list(unlist(pairs, recursive = FALSE))
}

#' @rdname fold_indices
#' @export
as_rset <- function(folds, data) {
  call <- current_env()
  check_given(c("folds", "data"), call)
  check_data_frame(data, call)
  set <- only_set(read_folds(folds, call), call)
  held <- current_rows(set, nrow(request_data(data, set, call)), call)
  if (!is.null(held$plan)) {
    held$provenance$binding <- rebind(held$provenance, data, call)
  }
  timeline <- held$plan$timeline %||% build_timeline(nrow(data), call = call)
  check_trainable(held, is_fatal = TRUE, "Leave those folds out.", call)
  check_resamples(held, set$id, call)
  new_purged_rset(with_digests(held, timeline, call), data, set$id, like = folds)
}
