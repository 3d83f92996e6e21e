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
    rows <- train[match_rows(set$data, vctrs::vec_slice(outer$data, train), train)]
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

# Where each row of `inner` is in `outer`, by the columns that it has kept; NA if they cannot tell.
# `ids` tells copies of one outer row from different rows.
match_rows <- function(inner, outer, ids) {
  names <- intersect(names(inner), names(outer))
  is_same <- as.logical(Map(identical, .subset(inner, names), .subset(outer, names)))
  if (length(names) > 0 && all(is_same)) {
    return(seq_len(nrow(outer)))
  }
  is_kept <- function(name) {
    identical(class(inner[[name]]), class(outer[[name]])) &&
      all(vctrs::vec_in(inner[[name]], outer[[name]]))
  }
  kept <- Filter(is_kept, names)
  keys <- function(frame) vctrs::new_data_frame(.subset(frame, kept), n = nrow(frame))
  can_tell <- length(kept) == ncol(outer) ||
    vctrs::vec_unique_count(keys(outer)) == length(unique(ids))
  if (length(kept) > 0 && can_tell) vctrs::vec_match(keys(inner), keys(outer)) else NA_integer_
}
