# The row of the outer data that each row of an inner `set` is. Its data is usually the training
# rows of the outer fold `i`, but the inner splitter may have sorted or cut them, or been given the
# outer split itself.
outer_rows <- function(set, outer, i, call) {
  train <- fresh_rows(outer$train[[i]])
  if (is.null(set$data) || is.null(outer$data)) {
    rows <- if (identical(set$n, outer$n) && !is.null(set$plan)) seq_len(outer$n) else train
  } else if (identical(set$data, outer$data)) {
    rows <- seq_len(outer$n)
  } else {
    training <- vctrs::vec_slice(outer$data, train)
    labelled <- union(source_columns(outer$binding$sources), cut_columns(outer$provenance$censor))
    found <- match_rows(set$data, training, intersect(names(set$data), names(training)), train)
    if (anyNA(found)) {
      # The inner splitter may have changed predictors, so the labels' own columns get a try.
      found <- match_rows(set$data, training, labelled, train)
    }
    rows <- train[found]
  }
  is_used <- function(side) {
    any(vapply(side, function(used) !all(rows[fresh_rows(used)] %in% train), NA))
  }
  uses_others <- length(rows) > length(train) && (is_used(set$train) || is_used(set$test))
  if (anyNA(rows) || length(rows) != (set$n %||% length(rows)) || uses_others) {
    stop_input(
      "The inner folds of {outer$id[[i]]} are not made of its training rows.",
      i = "Make them from {.fn rsample::analysis} of the outer split, and keep its time columns.",
      call = call
    )
  }
  rows
}

# Where each row of `inner` is in `outer`, by the exact values of `columns`. NA unless those tell
# the outer rows apart. A bootstrap's copies of one row have the same number in `ids`.
match_rows <- function(inner, outer, columns, ids) {
  is_alike <- function(name) {
    name %in% names(inner) && identical(class(inner[[name]]), class(outer[[name]]))
  }
  if (length(columns) == 0 || !all(vapply(columns, is_alike, NA))) {
    return(NA_integer_)
  }
  inner <- plain_frame(inner, columns)
  keys <- plain_frame(outer, columns)
  is_whole <- length(columns) == ncol(outer)
  if (!is_whole && vctrs::vec_unique_count(keys) < vctrs::vec_unique_count(ids)) {
    return(NA_integer_)
  }
  if (identical(inner, keys)) seq_len(nrow(keys)) else vctrs::vec_match(inner, keys)
}
