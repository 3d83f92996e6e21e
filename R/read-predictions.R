# Reads the predictions that `backtest_paths()` is given, and finds where each belongs in its
# result. A "line" is a row of that result, since "row" means a row of the user's data.

# A data frame for each fold that has predictions, all alike, and those folds' numbers.
new_predictions <- function(frames, folds, call) {
  is_kept <- vapply(frames, nrow, 1L) > 0
  frames <- rlang::try_fetch(
    vctrs::vec_cast_common(!!!frames[is_kept]),
    vctrs_error = function(error) {
      stop_input(
        "{.arg predictions} must be of one type in all folds.",
        call = call,
        parent = error
      )
    }
  )
  list(frames = frames, folds = folds[is_kept])
}

listed_predictions <- function(predictions, set, call) {
  if (
    !is.list(predictions) || is.data.frame(predictions) || length(predictions) != length(set$id)
  ) {
    stop_input(
      "{.arg predictions} must be a list with an element for each of the
       {count_of(length(set$id), 'fold')}, not {describe(predictions)} of length
        {length(predictions)}.",
      call = call
    )
  }
  frames <- lapply(unname(in_fold_order(predictions, set$id, call)), as_prediction_frame, call)
  sizes <- vapply(frames, nrow, 1L)
  is_joined <- vapply(frames, function(frame) ".row" %in% names(frame), NA)
  if (any(sizes == 0 & lengths(set$test) > 0)) {
    stop_incomplete(set$id[sizes == 0], NULL, call)
  }
  wrong <- which(sizes != lengths(set$test) & !all(is_joined[sizes > 0]))
  if (length(wrong) > 0) {
    stop_input(
      "{.arg predictions} must have a value for each test row.",
      x = "{set$id[[wrong[[1]]]]} has {count_of(lengths(set$test)[[wrong[[1]]]], 'test row')} and
           {count_of(sizes[[wrong[[1]]]], 'prediction')}.",
      call = call
    )
  }
  new_predictions(without_fold_ids(frames, set$id, call), seq_along(frames), call)
}

# Puts a list that is named by the folds' ids in their order. Other names are ignored, unless the
# numbers in them suggest that the list is in another order.
in_fold_order <- function(predictions, ids, call) {
  names <- names(predictions)
  if (is.null(names) || identical(names, ids)) {
    return(predictions)
  }
  if (setequal(names, ids) && anyDuplicated(ids) == 0) {
    return(predictions[ids])
  }
  numbers <- function(text) {
    pattern <- "^[^0-9]*([0-9]+)[^0-9]*$"
    if (all(grepl(pattern, text, useBytes = TRUE))) {
      as.double(sub(pattern, "\\1", text, useBytes = TRUE))
    }
  }
  own <- numbers(names)
  is_misplaced <- names %in% ids & names != ids
  if (!is.null(own) && anyDuplicated(own) == 0) {
    is_misplaced <- is_misplaced | rank(own) != rank(numbers(ids) %||% seq_along(ids))
  }
  if (any(is_misplaced)) {
    stop_input(
      "The names of {.arg predictions} are not the folds' ids, and suggest another order.",
      x = "{.val {names[is_misplaced][[1]]}} is in the place of {.val {ids[is_misplaced][[1]]}}.",
      i = "Name them by the ids, or use {.fn unname} if they are in the folds' order.",
      call = call
    )
  }
  predictions
}

# A column `id` that repeats the folds' ids says nothing new, unless it disagrees with them.
without_fold_ids <- function(frames, ids, call) {
  given <- lapply(frames, function(frame) if (is.atomic(frame[["id"]])) unique(frame[["id"]]))
  if (any(lengths(given) != 1)) {
    return(frames)
  }
  given <- vapply(given, as.character, "")
  if (identical(given, ids)) {
    return(lapply(frames, function(frame) frame[names(frame) != "id"]))
  }
  if (setequal(given, ids)) {
    stop_input(
      "The column {.field id} of {.arg predictions} says that they are not in the folds' order.",
      i = "Name the list by the folds' ids.",
      call = call
    )
  }
  frames
}

as_prediction_frame <- function(x, call) {
  if (is.matrix(x) && ncol(x) > 1) {
    x <- as.data.frame(x)
  }
  if (is.data.frame(x)) {
    columns <- .subset(x, seq_along(x))
    names(columns) <- vctrs::vec_as_names(rlang::names2(columns), repair = "unique", quiet = TRUE)
    return(vctrs::new_data_frame(columns, n = nrow(x)))
  }
  if (!is.atomic(x) && !is.null(x)) {
    stop_input(
      "Each of {.arg predictions} must be a vector or a data frame, not {describe(x)}.",
      call = call
    )
  }
  if (is.array(x) || inherits(x, c("ts", "zoo"))) {
    x <- as.vector(x)
  }
  vctrs::new_data_frame(list(.pred = unname(x %||% logical())))
}

# For each frame, the `lines` of the result that its predictions go to, and the sorted `configs`
# (tune's names for models), if there are any.
join_predictions <- function(given, layout, set, call) {
  columns <- names(given$frames[[1]])
  if (!".row" %in% columns) {
    if (".config" %in% columns) {
      stop_input(
        "{.arg predictions} with a {.field .config} column need a {.field .row} column.",
        call = call
      )
    }
    return(list(lines = layout$lines[given$folds], configs = NULL))
  }
  stretches <- lapply(given$frames, config_stretches, call)
  configs <- vctrs::vec_sort(vctrs::vec_unique(vctrs::list_unchop(lapply(
    stretches,
    `[[`,
    "configs"
  ))))
  total <- as.double(layout$block) * length(configs)
  check_path_rows(total, call)
  batch <- function(frame, fold, stretches) {
    models <- vctrs::vec_match(stretches$configs, configs)[stretches$ids]
    rows <- predicted_rows(frame$.row, call)
    new_batch(layout$tested[[fold]], layout$lines[[fold]], rows, models, stretches$sizes)
  }
  batches <- Map(batch, given$frames, given$folds, stretches)
  joined <- join_paths(batches, set$n, layout$block, length(configs))
  configs <- if (".config" %in% columns) configs
  if (joined$count < total) {
    stop_unpredicted(joined$lines, configs, layout, set, call)
  }
  if (joined$count < sum(as.double(lengths(joined$lines)))) {
    stop_input(
      "{.arg predictions} has rows that repeat, or that their fold does not test.",
      i = "Give one prediction for each test row, and tell models apart by a {.field .config}
       column.",
      call = call
    )
  }
  list(lines = joined$lines, configs = configs)
}

# A frame usually lists one model's predictions after another's. This gives the `sizes` of those
# stretches, and for each its position `ids` among the distinct `configs`.
config_stretches <- function(frame, call) {
  config <- frame[[".config"]]
  if (is.null(config)) {
    return(list(configs = 1L, ids = 1L, sizes = nrow(frame)))
  }
  if (!is.atomic(config) || !is.null(dim(config))) {
    stop_input("{.field .config} must hold names, not {describe(config)}.", call = call)
  }
  runs <- value_runs(config)
  c(list(configs = vctrs::vec_unique(vctrs::vec_slice(config, cumsum(runs$sizes)))), runs)
}

predicted_rows <- function(rows, call) {
  is_number <- is.numeric(rows) && !is.object(rows) && is.null(dim(rows))
  if (!is_number || (is.double(rows) && !isTRUE(all(rows == trunc(rows) & abs(rows) < max_rows)))) {
    stop_input("{.field .row} must hold row numbers.", call = call)
  }
  as.integer(rows)
}

# For each line of one model's paths, the fold that predicts it.
line_folds <- function(layout) {
  folds <- integer(layout$block)
  folds[unlist(layout$lines)] <- rep.int(seq_along(layout$lines), lengths(layout$lines))
  folds
}

stop_unpredicted <- function(lines, configs, layout, set, call) {
  lines <- unlist(lines)
  models <- (lines - 1L) %/% layout$block + 1L
  model <- match(TRUE, tabulate(models, max(length(configs), 1)) < layout$block)
  is_given <- tabulate(lines[models == model] - (model - 1L) * layout$block, layout$block) > 0
  config <- if (!is.null(configs)) as.character(configs[model])
  stop_incomplete(set$id[sort(unique(line_folds(layout)[!is_given]))], config, call)
}

check_path_rows <- function(count, call) {
  if (count > max_rows) {
    stop_input(
      "The paths would have over {big_number(max_rows)} rows.",
      i = "Use fewer folds or models.",
      call = call
    )
  }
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
