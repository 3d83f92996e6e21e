#' Fold objects
#'
#' What a splitter returns depends on its `data`.
#'
#' | `data` | result | one fold |
#' | --- | --- | --- |
#' | a row count, matrix, xts or zoo | an index list, `purgefold_folds` | `list(train =, test =)` |
#' | a data frame | an rsample `rset` | an `rsplit` |
#'
#' Each fold remembers its id, labels and spans, so it can be audited alone, or be the `data` of a
#' splitter: a split then gives splits, and a pair gives pairs in the original row numbers. `[` and
#' `c()` on index lists keep all that. As in rsample, an rset stays one while it keeps all its rows
#' and its `splits` and id columns, and becomes a tibble otherwise. That tibble can still be
#' audited. Compare folds from different calls with [all.equal()], not [identical()].
#'
#' @section Memory:
#' A fold stores no row numbers. They are derived when you read `fold$train`, `fold$test` or a
#' split's rows, into a fresh vector each time, so a loop over folds holds only the fold in hand.
#' Keep the vector in a variable if you read it many times. Read a split with `$` or rsample's
#' functions: `unclass()`, `with()` and `[` see placeholders.
#'
#' @section Saving:
#' An rset, and tune results made from it, are saved with their data once and no row numbers. A
#' parallel worker gets the same. They need purgefold wherever they are used: without it rsample
#' stops with an error, though reading and saving them there loses nothing. The examples make a
#' plain rset, which needs only rsample and saves its data once for each split.
#'
#' An index list is saved as plain integers, four bytes a row before compression, with one copy of
#' the labels. Any R can read it.
#'
#' Folds saved by any released version open in every later one.
#'
#' @name purgefold-folds
#' @examples
#' folds <- purged_kfold(1e6, n_splits = 10, purge = 50)
#' y <- rnorm(1e6)
#' vapply(folds, function(fold) mean(y[fold$test]) - mean(y[fold$train]), 1)
#'
#' folds[2:3]
#'
#' # An rset for someone without purgefold.
#' folds <- purged_kfold(longley, 3, prediction_times = Year, horizon = 2)
#' splits <- lapply(fold_indices(folds), function(fold) {
#'   rsample::make_splits(list(analysis = fold$train, assessment = fold$test), longley)
#' })
#' rsample::manual_rset(splits, folds$id)
NULL

#' @export
`$.purgefold_fold` <- function(x, name) fresh_rows(.subset2(x, name))

#' @export
`[[.purgefold_fold` <- function(x, ...) fresh_rows(NextMethod())

#' @export
`$.purgefold_split` <- function(x, name) split_field(x, name)

#' @export
`[[.purgefold_split` <- function(x, i, ...) {
  split_field(x, if (is.character(i)) i else names(x)[[i]])
}

# A split holds its seal in place of its data, and of rows that can be derived. This gives the real
# value.
split_field <- function(split, name, call = caller_env()) {
  value <- .subset2(split, name)
  if (!is.environment(value) || !name %in% c("data", "in_id", "out_id")) {
    return(fresh_rows(value))
  }
  if (name == "data") {
    check_sample(sample_of(value[["binding"]]), value[["data"]], call)
    return(value[["data"]])
  }
  number <- attr(split, "fold")
  plan <- with_drafts(open_seal(value, call)$plan, number, list(attr(split, "draft")))
  run_pipeline(plan, call, number)[[if (name == "in_id") "train" else "test"]][[1]]
}

#' @export
`$<-.purgefold_split` <- function(x, name, value) `[[<-`(x, name, value = value)

# butcher removes the data in this way, so the seal must not keep it.
#' @export
`[[<-.purgefold_split` <- function(x, i, value) {
  fields <- unclass(x)
  sealed <- attr(x, "provenance", exact = TRUE)
  if (identical(i, "data") && is.environment(fields$data)) {
    bare <- seal_without_data(sealed)
    fields[vapply(fields, identical, NA, sealed)] <- list(bare)
    attr(fields, "provenance") <- bare
  }
  fields[[i]] <- value
  structure(fields, class = class(x))
}

#' @export
as.list.purgefold_split <- function(x, ...) {
  lapply(rlang::set_names(names(x)), split_field, split = x)
}

# tune asks for the training rows' numbers, but fits on `analysis()`. Anyone else would use the
# numbers to take rows whose follow-up is not cut.
#' @export
as.integer.purgefold_split <- function(x, data = c("analysis", "assessment"), ...) {
  call <- current_env()
  side <- match_choice(data, c("analysis", "assessment"), "data", call)
  opened <- open_seal(seal_of(x), call)
  if (side == "analysis" && environmentName(topenv(parent.frame())) != "tune") {
    check_uncensored(opened, call)
  }
  check_split_data(NextMethod(), x, opened$provenance, call)
}

# `analysis()` and `assessment()` call this.
#' @export
as.data.frame.purgefold_split <- function(x, ..., data = "analysis") {
  call <- current_env()
  opened <- open_seal(seal_of(x), call)
  if (!is_censoring(opened$provenance$censor) || identical(data, "assessment")) {
    return(NextMethod())
  }
  match_choice(data, "analysis", "data", call)
  censored_training(x, check_split_data(x$in_id, x, opened$provenance, call), opened, call)
}

# Gives back a split's `rows`, after checking that its frame was not sorted or edited in place.
check_split_data <- function(rows, split, provenance, call) {
  if (!is.null(provenance$binding) && length(rows) > 0) {
    data <- split$data
    check_split_rows(data, provenance, call)
    check_frame(provenance, data, call, rows = c(min(rows), max(rows)))
  }
  rows
}

# R's own method would expand the stored rows, and compare a split's data several times.
#' @export
all.equal.purgefold_fold <- function(target, current, ...) {
  if (!identical(class(target), class(current))) {
    return("They are of different classes.")
  }
  contents <- function(fold) {
    provenance <- open_seal(seal_of(fold), NULL)$provenance
    fields <- lapply(rlang::set_names(names(fold)), function(name) fold[[name]])
    c(fields, provenance[c("labels", "margins", "series", "groups", "censor")])
  }
  ours <- contents(target)
  theirs <- contents(current)
  if (identical(ours, theirs, single.NA = FALSE)) TRUE else all.equal(ours, theirs, ...)
}

#' @export
all.equal.purgefold_split <- all.equal.purgefold_fold

# R's own method would spill a single fold's `train` and `test` among the other folds.
#' @export
c.purgefold_folds <- function(...) {
  items <- lapply(list(...), function(x) if (is_pair(x)) list(x) else unclass(x))
  pairs <- do.call(c, items)
  if (!all(vapply(pairs, is_pair, NA))) {
    stop_input(
      "Only folds of row numbers can be combined with an index list.",
      i = "Convert the others with {.fn fold_indices}.",
      call = current_env()
    )
  }
  new_index_list(pairs)
}

#' @export
c.purgefold_fold <- c.purgefold_folds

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
  as.character(unlist(lapply(read_pairs(unclass(object), current_env()), `[[`, "id")))
}
