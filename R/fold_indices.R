#' Convert between index lists and rsets
#'
#' `fold_indices()` gives the row numbers of any resampling object, and `as_rset()` turns them into
#' an rsample object. Folds made here keep their ids and labels, and stay compact.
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
  pairs <- lapply(read_folds(folds, call, data), function(part) {
    new_pairs(held_folds(part, request_data(data, part, call), call))
  })
  new_index_list(unlist(pairs, recursive = FALSE))
}

#' @rdname fold_indices
#' @export
as_rset <- function(folds, data) {
  call <- current_env()
  check_given(c("folds", "data"), call)
  check_data_frame(data, call)
  part <- only_part(read_folds(folds, call), call)
  held <- held_folds(part, request_data(data, part, call), call)
  timeline <- if (is.null(held$recipe$labels)) {
    new_timeline(nrow(data), NULL, NULL, NULL, call)
  } else {
    held$plan <- recipe_plan(held$recipe, call)
    held$plan$timeline
  }
  check_trainable(held, is_fatal = TRUE, "Leave those folds out.", call)
  check_resamples(held, part$id, call)
  new_purged_rset(with_digests(held, timeline, call), data, part$id)
}

# A part's folds as they now are, in the form that `derive_folds()` gives.
held_folds <- function(part, data, call) {
  part <- complete_part(part, if (is.null(data)) part$n else row_count(data, call), call)
  folds <- list(
    train = ascending(part$train),
    test = ascending(part$test),
    numbers = part$numbers,
    recipe = part$recipe
  )
  if (is.null(part$recipe$labels)) {
    folds$numbers <- seq_along(part$id)
    folds$recipe <- list(title = "Folds made elsewhere", size = length(part$id), ids = part$id)
    folds$recipe$n <- part$n
  }
  folds
}

ascending <- function(vectors) {
  plain <- !cpp_are_derived(vectors)
  vectors[plain] <- lapply(vectors[plain], function(rows) {
    sort.int(as.integer(rows), method = "radix")
  })
  vectors
}

with_digests <- function(folds, timeline, call) {
  report <- progress_reporter("Reading folds", length(folds$train), call)
  folds$digests <- with_engine(cpp_digests(timeline, folds$train, folds$test, report), call)
  folds
}

# rsample reads an empty test set as "all other rows", purged ones included.
check_resamples <- function(folds, ids, call) {
  untested <- ids[lengths(folds$test) == 0]
  if (length(untested) > 0) {
    stop_input(
      "An rset needs test rows, and there are none in {first_few(untested)}.",
      i = "Leave those folds out, or work on {.fn fold_indices}.",
      call = call
    )
  }
  if (anyDuplicated(ids) > 0) {
    stop_input(
      "An rset needs distinct ids, and {first_few(unique(ids[duplicated(ids)]))} repeats.",
      i = "Give each fold once, or give the list distinct {.fn names}.",
      call = call
    )
  }
}
