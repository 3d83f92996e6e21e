# The one reader of the predictions that tune saved, for paths and for comparisons.

has_predictions <- function(results) {
  inherits(results, "tune_results") && any(lengths(results[[".predictions"]]) > 0)
}

# For `backtest_paths()`.
tune_predictions <- function(results, set, call) {
  if (!inherits(results, "tune_results") || !".predictions" %in% names(results)) {
    stop_input(
      "{.arg predictions} is missing, and {.arg folds} holds none.",
      i = "Give a list of predictions, or tune with {.code save_pred = TRUE}.",
      call = call
    )
  }
  if (!has_predictions(results)) {
    stop_incomplete(set$id, NULL, call)
  }
  new_predictions(saved_predictions(results, set, call), match(rset_ids(results), set$id), call)
}

# A data frame for each row of `results`, which is empty if that fit failed. `set` is their folds.
saved_predictions <- function(results, set, call) {
  frames <- lapply(results$.predictions, as_prediction_frame, call)
  if (".iter" %in% names(results)) {
    frames <- Map(fill_configs, frames, results$.iter)
  }
  for (frame in Filter(nrow, frames)) {
    if (!is.numeric(frame[[".row"]]) || !is.character(frame[[".config"]])) {
      stop_input("The saved predictions have lost {.field .row} or {.field .config}.", call = call)
    }
    check_row_numbers(list(frame$.row), set$n, function(i) "The predictions' .row", call)
    for (outcome in intersect(
      attr(results, "outcomes"),
      intersect(names(frame), names(set$data))
    )) {
      check_saved_outcome(frame, outcome, set$data, call)
    }
  }
  frames
}

# A resumed `tune_bayes()` leaves some models unnamed. Each `iteration` tries one model, so that
# can name it.
fill_configs <- function(predictions, iteration) {
  is_missing <- is.na(predictions[[".config"]])
  if (any(is_missing)) {
    predictions$.config[is_missing] <- paste0("iter", iteration)
  }
  predictions
}

# tune numbers the predictions as if the recipe had kept the rows in order. The outcome that it
# saves beside them went through the recipe too, so it shows whether that is true.
check_saved_outcome <- function(frame, outcome, data, call) {
  saved <- plain_outcome(frame[[outcome]])
  own <- vctrs::vec_slice(plain_outcome(data[[outcome]]), frame$.row)
  if (identical(saved, own)) {
    return(invisible())
  }
  # Each model can have its own recipe.
  for (lines in sorted_groups(frame$.config)$loc) {
    if (!is_recoded(vctrs::vec_slice(saved, lines), vctrs::vec_slice(own, lines))) {
      stop_input(
        "The {.field {outcome}} that tune saved is not that of the rows in {.field .row}, so the
         predictions may belong to other rows.",
        i = "A recipe that sorts or samples rows does this, as {.fn step_arrange} does. Sort the
             data before you make the folds.",
        i = "If the recipe computes the outcome from other columns, do that beforehand too.",
        call = call
      )
    }
  }
}

# Numbers, text, or for a survival outcome a data frame of its columns.
plain_outcome <- function(x) {
  if (is.matrix(x)) {
    as.data.frame(matrix(as.double(unclass(x)), nrow(x)))
  } else if (is.numeric(x)) {
    as.double(x)
  } else {
    as.character(x)
  }
}

# Whether `saved` can be `own` row by row, after a step such as a logarithm, a cut into classes or
# new names for the classes. The same values in another order cannot.
is_recoded <- function(saved, own) {
  if (identical(saved, own)) {
    return(TRUE)
  }
  if (identical(vctrs::vec_sort(saved), vctrs::vec_sort(own))) {
    return(FALSE)
  }
  pairs <- vctrs::data_frame(own = own, saved = saved)
  pairs <- vctrs::vec_sort(vctrs::vec_unique(pairs[vctrs::vec_detect_complete(pairs), ]))
  if (vctrs::vec_duplicate_any(pairs$own)) {
    return(FALSE)
  }
  if (!is.double(own)) {
    return(TRUE)
  }
  ranks <- if (is.double(saved)) pairs$saved else vctrs::vec_group_id(pairs$saved)
  !is.unsorted(ranks) || !is.unsorted(rev(ranks))
}
