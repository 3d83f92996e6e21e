#' Assemble backtest paths
#'
#' Combinatorial folds predict every row several times. Path `p` takes each row from the `p`-th
#' fold that tests it, which gives several complete out-of-sample histories. K-fold and
#' walk-forward folds give one path.
#'
#' A path needs all its folds, so a subset of folds, a failed fit or a configuration that racing
#' dropped is an error, as are walk-forward test windows that overlap. Paths replay the same
#' history: they are not independent trials for [deflated_sharpe_ratio()] or
#' [probability_of_backtest_overfitting()].
#'
#' @param folds Folds, or tune results made with `save_pred = TRUE`.
#' @param predictions `NULL` for tune results. Otherwise a list with a vector or a data frame for
#'   each fold, in the folds' order or named by their ids. Each has a value for each test row, in
#'   the order of `fold$test`; a data frame with a `.row` column is joined on that instead.
#' @returns A tibble of `path`, `id`, `.row`, `time` (the prediction time) and the predictions, in
#'   time order within each path. A vector becomes `.pred`. Each `.config` has its own paths. A
#'   column of yours named `path` or `time` gets the suffix `_1`.
#' @family backtests
#' @export
#' @examples
#' stocks <- stock_panel()
#' folds <- combinatorial_purged_cv(
#'   nrow(stocks),
#'   prediction_times = stocks$date, evaluation_times = stocks$label_end
#' )
#' predictions <- lapply(folds, function(fold) {
#'   model <- lm(forward_return ~ momentum_60 + volatility_20, stocks[fold$train, ])
#'   predict(model, stocks[fold$test, ])
#' })
#' paths <- backtest_paths(folds, predictions)
#' paths
#'
#' # Hold each index for a day when its forecast is above 0.5%.
#' path_metrics(paths, (.pred > 0.005) * stocks$next_return[.row], periods_per_year = 260)
backtest_paths <- function(folds, predictions = NULL) {
  call <- current_env()
  check_given("folds", call)
  part <- only_part(judged_parts(folds, new_request(), call, with_inner = FALSE), call)
  layout <- path_layout(part, call)
  if (is.null(predictions)) {
    return(tune_paths(folds, part, layout, call))
  }
  predictions <- stack_predictions(predictions, part, call)
  if (is.null(predictions[[".config"]])) {
    new_paths(layout, part, predictions, match_predictions(predictions, layout, part, call))
  } else {
    config_paths(predictions, part, layout, call)
  }
}

# For each line of the result: its path, fold, row and time, and its place among all test rows.
path_layout <- function(part, call) {
  check_all_folds(part, call)
  labels <- part$timeline$labels
  sizes <- lengths(part$test)
  if (sum(as.double(sizes)) > max_rows) {
    stop_input(
      "The paths would have over {big_number(max_rows)} rows.",
      i = "Use fewer folds.",
      call = call
    )
  }
  # Racing shuffles folds, and paths follow the order in which they were made.
  folds <- if (is.null(part$numbers)) seq_along(sizes) else order(part$numbers)
  rows <- as.integer(unlist(lapply(part$test[folds], cpp_fresh)))
  places <- places_of(labels, rows)
  counts <- tabulate(places, labels$n)
  tested <- which(counts > 0)
  n_paths <- check_even_cover(counts[tested], part, call)
  slots <- cpp_path_slots(places, cumsum(counts > 0), n_paths)
  bar_starts <- cpp_rows_in_bars(part$timeline, cpp_bar_of(part$timeline, tested - 1L)) + 1L
  list(
    path = rep(seq_len(n_paths), each = length(tested)),
    fold = rep.int(folds, sizes[folds])[slots],
    row = rows[slots],
    time = rep.int(stored_starts(labels, bar_starts), n_paths),
    slot = if (is.unsorted(folds)) {
      sequence(sizes[folds], (cumsum(sizes) - sizes + 1L)[folds])[slots]
    } else {
      slots
    }
  )
}

check_all_folds <- function(part, call) {
  missing <- setdiff(seq_len(part$recipe$size %||% 0), part$numbers)
  if (length(missing) > 0) stop_incomplete(fold_ids(part$recipe, missing), NULL, call)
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

check_even_cover <- function(counts, part, call) {
  if (length(counts) == 0) {
    stop_input("{.arg folds} has no test rows.", call = call)
  }
  is_walk <- identical(part$recipe$scheme$kind, "windows")
  if (max(counts) > min(counts) || (is_walk && max(counts) > 1)) {
    stop_input(
      "The test sets overlap unevenly, so they do not add up to whole paths.",
      x = "Rows are tested from {min(counts)} to {max(counts)} times.",
      i = "Walk-forward windows make a path when {.arg step} is at least {.arg test}.",
      call = call
    )
  }
  counts[[1]]
}

# One data frame, with each line's fold in the attribute "fold".
stack_predictions <- function(predictions, part, call) {
  if (
    !is.list(predictions) || is.data.frame(predictions) || length(predictions) != length(part$id)
  ) {
    stop_input(
      "{.arg predictions} must be a list with an element for each of the
       {count_of(length(part$id), 'fold')}, not {describe(predictions)} of length {length(predictions)}.",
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
    i = "Give one prediction for each test row, and tell models apart by a {.field .config} column.",
    call = call
  )
}

tune_paths <- function(results, part, layout, call) {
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
  config_paths(predictions, part, layout, call)
}

config_paths <- function(predictions, part, layout, call) {
  if (is.null(predictions[[".row"]])) {
    stop_input(
      "{.arg predictions} with a {.field .config} column need a {.field .row} column.",
      call = call
    )
  }
  configs <- sorted_groups(predictions$.config)
  lines <- Map(
    function(config, lines) match_predictions(predictions, layout, part, call, lines, config),
    as.character(configs$key),
    configs$loc
  )
  new_paths(
    lapply(layout, rep.int, length(lines)),
    part,
    predictions,
    unlist(lines, use.names = FALSE)
  )
}

# The distinct keys in order, and the lines of each. Keys come in long runs, so only runs are hashed.
sorted_groups <- function(keys) {
  sizes <- vctrs::vec_run_sizes(keys)
  firsts <- cumsum(sizes) - sizes + 1L
  groups <- vctrs::vec_group_loc(vctrs::vec_slice(keys, firsts))
  groups$loc <- lapply(groups$loc, function(runs) sequence(sizes[runs], firsts[runs]))
  vctrs::vec_slice(groups, vctrs::vec_order(groups$key))
}

new_paths <- function(layout, part, predictions, lines) {
  own <- list(
    path = layout$path,
    id = part$id[layout$fold],
    .row = layout$row,
    time = restore_times(layout$time, part$timeline$labels$type)
  )
  given <- lapply(
    .subset(predictions, !names(predictions) %in% c("id", ".row")),
    vctrs::vec_slice,
    lines
  )
  columns <- c(own, given)
  names(columns) <- make.unique(names(columns), sep = "_")
  tibble::new_tibble(columns, nrow = length(lines), class = "purgefold_paths")
}
