#' Fold objects
#'
#' What a splitter returns depends on its `data`.
#'
#' | `data` | result | one fold |
#' | --- | --- | --- |
#' | a row count, matrix, xts or zoo | an index list, `purgefold_folds` | `list(train =, test =)` |
#' | a data frame | an rsample `rset` | an `rsplit` |
#'
#' Each fold remembers its id, labels and spans, so it can be audited alone, and `[` on an index
#' list keeps them. As in rsample, an rset stays one while it keeps all its rows and its `splits`
#' and `id` columns, and becomes a tibble otherwise. That tibble can still be audited. Compare folds
#' from different calls with [all.equal()], not [identical()].
#'
#' @section Memory:
#' A fold stores no row numbers. They are derived when you read `fold$train`, `fold$test` or a
#' split's rows, into a fresh vector each time, so a loop over folds holds only the fold in hand.
#' Keep the vector in a variable if you read it many times.
#'
#' Folds refer to your time columns without copying them. If data.table is loaded they take a copy,
#' because it can reorder a column in place.
#'
#' @section Saving:
#' [saveRDS()] writes every fold as plain integers, four bytes a row before compression, with one
#' copy of the labels. Any R can read them, with or without purgefold. As for any rset, the data
#' frame is written once for each split. Saving, or sending folds to parallel workers, also expands
#' the folds in memory. For thousands of folds, save the call that makes them instead.
#'
#' @name purgefold-folds
#' @examples
#' folds <- purged_kfold(1e6, n_splits = 10, purge = 50)
#' y <- rnorm(1e6)
#' vapply(folds, function(fold) mean(y[fold$test]) - mean(y[fold$train]), 1)
#'
#' folds[2:3]
NULL

#' @export
`$.purgefold_fold` <- function(x, name) fresh_rows(.subset2(x, name))

#' @export
`[[.purgefold_fold` <- function(x, ...) fresh_rows(NextMethod())

#' @export
`$.purgefold_split` <- `$.purgefold_fold`

#' @export
`[[.purgefold_split` <- `[[.purgefold_fold`

#' @export
`[.purgefold_folds` <- function(x, i) {
  pairs <- unclass(x)[i]
  if (any(vapply(pairs, is.null, NA))) {
    stop_input("{.arg i} must pick from the {count_of(length(x), 'fold')}.", call = current_env())
  }
  new_index_list(pairs)
}

#' @export
labels.purgefold_folds <- function(object, ...) {
  as.character(unlist(lapply(pair_parts(unclass(object), current_env()), `[[`, "id")))
}
