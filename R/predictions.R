# Predictions in any accepted form, and their join to the lines of the paths.

# One data frame, with each line's fold in the attribute "fold".
stack_predictions <- function(predictions, part, call) {
  if (
    !is.list(predictions) || is.data.frame(predictions) || length(predictions) != length(part$id)
  ) {
    stop_input(
      "{.arg predictions} must be a list with an element for each of the
       {count_of(length(part$id), 'fold')}, not {describe(predictions)} of length
        {length(predictions)}.",
      call = call
    )
  }
  if (setequal(names(predictions), part$id)) {
    predictions <- predictions[part$id]
  }
  frames <- lapply(unname(predictions), as_prediction_frame, call)
  sizes <- vapply(frames, nrow, 1L)
  is_joined <- vapply(frames, function(frame) ".row" %in% names(frame), NA)
  if (any(sizes == 0 & lengths(part$test) > 0)) {
    stop_incomplete(part$id[sizes == 0], NULL, call)
  }
  wrong <- which(sizes != lengths(part$test) & !all(is_joined))
  if (length(wrong) > 0) {
    stop_input(
      "{.arg predictions} must have a value for each test row.",
      x = "{part$id[[wrong[[1]]]]} has {count_of(lengths(part$test)[[wrong[[1]]]], 'test row')} and
           {count_of(sizes[[wrong[[1]]]], 'prediction')}.",
      call = call
    )
  }
  stacked <- rlang::try_fetch(vctrs::vec_rbind(!!!frames), vctrs_error = function(error) {
    stop_input("{.arg predictions} must be of one type in all folds.", call = call, parent = error)
  })
  structure(stacked, fold = rep.int(seq_along(sizes), sizes))
}

as_prediction_frame <- function(x, call) {
  if (is.matrix(x) && ncol(x) > 1) {
    x <- as.data.frame(x)
  }
  if (is.data.frame(x)) {
    return(vctrs::new_data_frame(.subset(x), n = nrow(x)))
  }
  if (!is.atomic(x) && !is.null(x)) {
    stop_input(
      "Each of {.arg predictions} must be a vector or a data frame, not {describe(x)}.",
      call = call
    )
  }
  vctrs::new_data_frame(list(.pred = unname(if (is.array(x)) c(x) else x %||% logical())))
}

# The line of `predictions`, among `lines`, for each line of the layout.
match_predictions <- function(predictions, layout, part, call, lines = NULL, config = NULL) {
  if (is.null(predictions[[".row"]])) {
    return(layout$slot)
  }
  if (!is.numeric(predictions$.row)) {
    stop_input("{.field .row} must hold row numbers.", call = call)
  }
  lines <- lines %||% seq_len(nrow(predictions))
  fold <- attr(predictions, "fold")[lines]
  row <- predictions$.row[lines]
  if (length(lines) == length(layout$row)) {
    # Sorting both sides joins them in linear time, which hashing so many keys does not.
    found <- integer(length(lines))
    found[order(layout$fold, layout$row, method = "radix")] <- order(fold, row, method = "radix")
    if (isTRUE(all(fold[found] == layout$fold & row[found] == layout$row))) {
      return(lines[found])
    }
  }
  is_given <- vctrs::vec_in(
    vctrs::data_frame(fold = layout$fold, row = layout$row),
    vctrs::data_frame(fold = fold, row = row)
  )
  if (!all(is_given)) {
    stop_incomplete(part$id[sort(unique(layout$fold[!is_given]))], config, call)
  }
  stop_input(
    "{.arg predictions} has rows that repeat, or that their fold does not test.",
    i = "Give one prediction for each test row, and tell models apart by a {.field .config}
     column.",
    call = call
  )
}

tune_predictions <- function(results, part, call) {
  if (!inherits(results, "tune_results") || !".predictions" %in% names(results)) {
    stop_input(
      "{.arg predictions} is missing, and {.arg folds} holds none.",
      i = "Give a list of predictions, or tune with {.code save_pred = TRUE}.",
      call = call
    )
  }
  frames <- lapply(results$.predictions, as_prediction_frame, call)
  sizes <- vapply(frames, nrow, 1L)
  if (all(sizes == 0)) {
    stop_incomplete(part$id, NULL, call)
  }
  predictions <- vctrs::vec_rbind(!!!frames[sizes > 0])
  attr(predictions, "fold") <- rep.int(match(rset_ids(results), part$id), sizes)
  predictions
}

# For each configuration, the line of `predictions` for each line of the layout.
config_lines <- function(predictions, layout, part, call) {
  if (is.null(predictions[[".config"]])) {
    return(list(match_predictions(predictions, layout, part, call)))
  }
  if (is.null(predictions[[".row"]])) {
    stop_input(
      "{.arg predictions} with a {.field .config} column need a {.field .row} column.",
      call = call
    )
  }
  configs <- sorted_groups(predictions$.config)
  Map(
    function(config, lines) match_predictions(predictions, layout, part, call, lines, config),
    as.character(configs$key),
    configs$loc
  )
}

stop_incomplete <- function(ids, config, call) {
  stop_input(
    "The paths{if (!is.null(config)) paste(' of', config)} lack predictions from
     {count_of(length(ids), 'fold')}: {first_few(ids, 10)}.",
    i = "Every path needs all its folds. Racing and failed fits leave some out; refit with
         {.fn tune::tune_grid} or {.fn tune::fit_resamples}.",
    call = call
  )
}
